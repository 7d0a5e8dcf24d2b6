! An internal function reads its host's variables without being passed them. So an array statement
! that assigns one of them is no plain loop, even where it runs in order, as in a macrotask.
! RUN: %compare -O1
program hosted
  implicit none
  integer :: i, places(50)
  real :: a(50), b(50)
  places = [(i, i=1, 50)]
  a = places
  b = 1
  a = others(places)
  do i = 2, 50
    b(i) = b(i - 1)/2 + i
  end do
  print *, a(1), a(25), a(50), b(50)
contains
  elemental real function others(n)
    integer, intent(in) :: n
    others = sum(a(:n - 1)) + sum(a(n + 1:))
  end function
end program
