! Calls are followed, with the callee's own view of what it is passed.
! RUN: %verdicts
! RUN: %compare
module tools
  integer :: offset
contains
  pure integer function triple(k)
    integer, intent(in) :: k
    triple = 3*k + offset
  end
end

program calls
  use tools
  integer :: g(10, 41)
  offset = command_argument_count()
  g = 1
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, 40
    call ramp(g(1, j), 10, triple(j))
  end do
  ! The callee runs into the next column.
  ! CHECK: :[[@LINE+1]]: pipelined: 'g'
  do j = 1, 40
    call ramp(g(2, j), 11, j)
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, 40
    g(1, j) = inner(g(2, j))
  end do
  ! CHECK: :[[@LINE+1]]: sequential: {{.*}} calls 'steps' recursively
  do j = 1, 40
    call steps(g(3, j), j)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'seed'
  do j = 1, 40
    g(4, j) = next()
  end do
  print *, g
contains
  integer function inner(k)
    inner = k + offset + 1
  end
end

subroutine ramp(x, n, k)
  integer :: x(n)
  do i = 1, n
    x(i) = mod(2*x(i) + i*k, 1009)
  end do
end

recursive subroutine steps(total, n)
  integer :: total
  total = total + n
  if (n > 1) call steps(total, n/2)
end

function next()
  integer :: seed = 1
  seed = mod(75*seed, 65537)
  next = seed
end
