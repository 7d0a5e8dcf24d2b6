! A callee may change the index of its caller's loop, which then skips iterations.
! RUN: %compare
program changed
  integer :: a(200)
  do i = 1, 200
    a(i) = 0
  end do
  do i = 1, 100
    a(i) = 1
    call skip(i)
  end do
  print *, i, a
end

subroutine skip(i)
  if (mod(i, 10) == 0) i = i + 7
end
