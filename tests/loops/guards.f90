! An effect under a flag that the loop does not change is ruled out by a run-time test.
! RUN: %verdicts
! RUN: %compare
program guards
  logical :: timing
  common /options/ timing
  do level = 0, 3
    timing = level == 1
    call work(level)
  end do
end

subroutine work(level)
  integer :: a(40)
  logical :: timing
  common /options/ timing
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: test: line {{[0-9]+}} does not execute
  do i = 1, 40
    if (timing) call tick(i)
    a(i) = i*level
    if (level > 2) print *, a(i)
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 40
    if (mod(a(i), 9) == 1) print *, i
    a(i) = a(i) + 1
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 40
    if (mod(i, 10) == 0) print *, i
    a(i) = a(i) + 1
  end do
  ! CHECK: :[[@LINE+1]]: sequential: line [[@LINE+2]] can leave the loop early
  do i = 1, 40
    if (a(i) > 30) exit
    a(i) = a(i) + 1
  end do
  print *, a
end

subroutine tick(i)
  print *, 'tick', i
end
