! The other ways in which old code reports an error and stops.
! RUN: %verdicts -DFORM=1
! RUN: %compare -DFORM=1
! RUN: %compare -DFORM=2
! RUN: %compare -DFORM=3
program forms
  integer :: a(100)
  a = 0
  a(37:100:20) = FORM
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    if (a(i) == 1) goto 900
    a(i) = 2*a(i)
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    if (a(i) == 4) then
      print *, 'second', i
      call flush(6)
      call exit(2)
    end if
    a(i) = 2*a(i)
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    if (a(i) == 12) then
      kind = 3
      print *, 'third', i, kind
      stop 3
    end if
    a(i) = 2*a(i)
  end do
  stop
900 print *, 'first', i
  stop 1
end
