! A cycle of jumps may be entered at its test, or go back into a block.
! RUN: %compare
program cycles
  integer :: a(100)
  do i = 1, 100
    a(i) = i
  end do
  do i = 1, 100
    k = 0
    goto 20
10  a(i) = a(i) + k
    k = k + 1
20  if (k < i) goto 10
  end do
  do i = 1, 100
    k = 0
    if (i > 0) then
30    k = k + 1
      a(i) = a(i) + k
    end if
    if (k < 3) goto 30
  end do
  print *, a
end
