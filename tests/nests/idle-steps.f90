! In lockstep, a step in which no loop runs still counts, keeps to the stride, and may exit.
! RUN: %verdicts
! RUN: %compare
! RUN: %sized -O2
program idle
  real(8), allocatable :: a(:), b(:)
  n = 3000 + command_argument_count()
  allocate (a(n), b(n), source=1d0)
  call strided(n, n + 101, a, b)
  call strided(n, n + 102, a, b)
  call early(n, 2000, 5, a, b)
  call late(n, 1000, a, b)
end

subroutine strided(n, m, a, b)
  real(8) :: a(n), b(n)
  ! CHECK: :[[@LINE+2]]:
  ! CHECK: in lockstep
  do k = m, 1, -2
    do i = k, n
      b(i) = a(n + 1 - i)/2 + sqrt(abs(a(i)))
    end do
    do i = k, n
      a(i) = a(i)*0.999d0 + b(i)/(2 + b(i))
    end do
  end do
  print *, k, a(n), a(n/2)
end

subroutine early(n, m, last, a, b)
  real(8) :: a(n), b(n)
  ! CHECK: :[[@LINE+2]]:
  ! CHECK: in lockstep
  do k = 1, m
    if (k >= 10) then
      b = a + 1
      a = b(n:1:-1)
    end if
    if (k == last) exit
  end do
  print *, k, a(3)
end

subroutine late(n, m, a, b)
  real(8) :: a(n), b(n)
  ! CHECK: :[[@LINE+2]]:
  ! CHECK: in lockstep
  do k = 1, m
    if (k <= 700) then
      b = a + 1
      a = b(n:1:-1)
    end if
  end do
  print *, k, a(3)
end
