! A scalar that moves by a known amount is computed from the number of the iteration.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fdefault-integer-8
program inductions
  call count_up(30, 3)
  call count_up(30, 0)
  call count_up(9, -2)
  call count_up(0, 1)
end

subroutine count_up(n, step)
  integer :: step, a(-100:1000)
  a = 0
  k = 0
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'k' is an induction variable
  do i = 1, n
    k = k + 2
    a(k) = i
  end do
  print *, k
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'k' is an induction variable
  do i = 1, n
    a(k) = a(k) + i
    k = k + step
  end do
  print *, k

  k = 0
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'k' is an induction variable
  do j = 1, n
    do i = 1, n
      k = k + 1
      a(k) = a(k) + i - j
    end do
  end do
  ! A packed triangle.
  k = 0
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'k' is an induction variable
  do j = 1, n
    do i = 1, j
      k = k + 1
      a(k) = a(k) + i*j
    end do
  end do
  print *, k

  k = 0
  ! CHECK: :[[@LINE+1]]: sequential: 'k'
  do i = 1, n
    if (mod(a(i), 2) == 0) k = k + 1
    a(500 + k) = i
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'k'
  do i = 1, n
    k = mod(3*k + 1, 101)
    a(i) = k
  end do
  print *, k, a
end
