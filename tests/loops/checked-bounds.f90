! Under -fcheck=bounds, run-time tests trip no check, and the program's own faults still do.
! RUN: %compare -fcheck=bounds
program checked
  integer :: shifts(2, 3), a(300), b(100), c(100)
  common b, c
  shifts = 100
  a = 0
  level = command_argument_count() + 3
  do i = 1, 100
    a(i + shifts(2, level)) = a(i) + 1
  end do
  print *, a
  do i = 1, 98 + level
    b(i) = i
  end do
  print *, b
end
