! An extreme and its place: ties go to the iteration that the source's comparison picks.
! RUN: %verdicts
! RUN: %compare
program locations
  real :: x(500), zero
  x = [(mod(7*i, 31), i = 1, 500)]
  call search(x, 5.0)
  call search(x, 30.0)
  call search(x, 99.0)
  zero = command_argument_count()
  x(1:500:9) = zero/zero
  call search(x, 5.0)
end

subroutine search(x, start)
  real :: x(500)
  best = start
  first = -1
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'first' is set together with 'best'
  do i = 1, 500
    if (x(i) > best) then
      best = x(i)
      first = i
    end if
  end do
  print *, best, first

  best = start
  last = -1
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 500
    if (best <= x(i)) then
      last = i
      best = x(i)
    end if
  end do
  print *, best, last

  ! How often the record falls depends on all that came before.
  best = start
  records = 0
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, 500
    if (x(i) > best) then
      best = x(i)
      records = records + 1
    end if
  end do
  print *, best, records
end
