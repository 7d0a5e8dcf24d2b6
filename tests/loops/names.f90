! The user's names may be those of intrinsics, or those that generated code would choose.
! RUN: %compare
! RUN: %compare -fdefault-integer-8 -fno-automatic
program names
  implicit integer (a-z)
  dimension first(100)
  common /quern/ lower, step, done, work, trips, arguments, int, max, merge, loc, real
  data done, work, trips, arguments, int, max, merge, loc, real /1, 2, 3, 4, 5, 6, 7, 8, 9/
  lower = 1
  step = command_argument_count() + 1
  last = 50*step
  s = 0
  s_part = 1
  q_last = 4
  do i = lower, last, step
    first(i) = done + work + trips + arguments + int + max + merge + loc + real
    s = s + first(i) + s_part + q_last + last
    call other(first(i), last)
  end do
  print *, s, first(1:50)
end

subroutine other(k, n)
  common /second/ lower, work(10)
  lower = k
  do j = 1, min(n, 10)
    work(j) = j
  end do
  k = lower + work(min(n, 10))
end
