! Calls the runtime as generated code does, in a program that the Fortran driver links.
program caller
  implicit none
  integer(8), external :: quern_run
  external :: body
  integer(8) :: arguments(4)
  integer :: squares(100)
  arguments = [loc(squares), 0_8, 0_8, 0_8]
  if (quern_run(body, body, 100_8, 1d9, 16_8, 1_8, arguments) /= 1) error stop
  if (sum(squares) /= 338350) error stop
end program

recursive subroutine body(first, last, squares)
  implicit none
  integer(8) :: first, last, i
  integer :: squares(*)
  do i = first + 1, last + 1
    squares(i) = int(i*i)
  end do
end subroutine
