! An item that is kept has the value that it had before a later item's function changed it.
! RUN: %verdicts
! RUN: %compare
program main
  implicit none
  integer, external :: next
  integer :: i, k
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 500
    k = i
    print *, k, next(k), k
  end do
end program

integer function next(k)
  integer :: k
  k = k + 1
  next = 2*k
end function
