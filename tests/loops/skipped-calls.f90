! An optimizing compiler skips the second operand of .AND. when the first is false.
! RUN: %compare
program skipped
  integer :: marks(100), c(100), t
  logical :: good, set
  do i = 1, 100
    c(i) = mod(i, 40)
    marks(i) = 0
  end do
  good = .true.
  do i = 1, 100
    good = good .and. set(marks(i), i)
  end do
  t = 0
  do i = 1, 100
    if (c(i) == 1 .and. set(t, i)) marks(i) = 1
    marks(i) = marks(i) + t
  end do
  print *, good, marks
end

logical function set(k, i)
  k = i
  set = i /= 10
end
