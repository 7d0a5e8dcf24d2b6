! A saved scalar is read by the next call, which may be a recursive one.
! RUN: %compare
program recursion
  call descend(2)
end

recursive subroutine descend(depth)
  integer :: depth, a(100), t = 0
  print *, t
  if (depth == 0) return
  do i = 1, 100
    t = i + depth
    a(i) = t
  end do
  call descend(depth - 1)
  t = a(3)
end
