! The tests for arrays of many dimensions with unknown bounds are long polynomials, which gfortran
! must still compile at once.
! RUN: timeout 100 %compare -O1
module fields
contains
  subroutine copy(p, q)
    integer, pointer, contiguous :: p(:, :, :, :, :), q(:, :, :, :, :)
    p = q + 1
  end subroutine
end module

program high_ranks
  use fields
  integer, pointer, contiguous :: p(:, :, :, :, :), q(:, :, :, :, :)
  integer :: n
  n = command_argument_count()
  allocate (p(n:3, n:3, n:2, n:2, n:9), q(n:3, n:3, n:2, n:2, n:9))
  q = 4
  call copy(p, q)
  print *, sum(p)
end program
