! A chunk sets more records than the whole loop does. What the program computes only at a record
! may fault elsewhere.
! RUN: %compare
program speculated
  integer :: x(100), best
  do i = 1, 100
    x(i) = mod(7*i, 31)
  end do
  x(2) = 50
  best = -1
  do i = 1, 100
    if (x(i) > best) then
      best = x(i)
      k = 100/(i - 51)
    end if
  end do
  print *, best, k
end
