! Rank 0 has the last iterations of a loop that runs down, and so has left the count when a follower
! meets the error.
! RUN: %compare
program undo
  implicit none
  integer :: count
  real(8) :: a(4000), b(9000)
  b = 1
  b(10) = -1
  count = 0
  call roots(a, b, count, 4000)
  print *, 'no error', count
end program

subroutine roots(a, b, count, n)
  integer :: n, j, count
  real(8) :: a(n), b(9000)
  do j = n, 1, -1
    count = count + 1
    if (b(count) < 0) then
      print *, 'negative', j, count
      stop
    end if
    a(j) = sqrt(b(count))
  end do
end subroutine
