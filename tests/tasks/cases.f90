! The cases of a SELECT CASE are branches of a graph.
! RUN: %verdicts
! RUN: %compare
subroutine march(n, a, tag)
  real(8) :: a(n)
  integer :: tag
  do i = 2, n
    a(i) = sin(a(i - 1)) + a(n + 1 - i)/2
  end do
  print *, tag, a(n)
end

program cases
  integer, parameter :: n = 200
  real(8) :: a(n), b(n), c(n)
  a = 1
  b = 2
  c = 3
  do k = 0, 4
    ! CHECK: :[[@LINE+3]]: scheduled: the statements from here to line [[@LINE+11]]
    ! CHECK: call of 'march' at line [[@LINE+5]]: starts if 2 holds
    ! CHECK: call of 'march' at line [[@LINE+7]]: starts if 4 fails
    call march(n, a, 1)
    select case (k)
    case (1)
      call march(n, b, 2)
    case (2:3)
    case default
      call march(n, c, 3)
    end select
    call march(n, b, 4)
  end do
end
