! Index arrays are scanned at run time, and again whenever they may have changed.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fdefault-integer-8
program indexed
  integer :: order(100), start(101), a(400)
  a = 1
  order = [(mod(7*i, 101), i = 1, 100)]
  start = [(3*i + mod(i, 3), i = 1, 101)]
  do lap = 1, 4
    ! CHECK: :[[@LINE+2]]: parallelized{{.*}} if the run-time tests pass
    ! CHECK: test: no two iterations meet in 'a'
    do i = 1, 100
      a(order(i)) = mod(3*a(order(i)) + i, 1009)
    end do
    ! CHECK: :[[@LINE+2]]: parallelized{{.*}} if the run-time tests pass
    ! CHECK: test: no two iterations meet in 'a'
    do i = 1, 100
      do k = start(i), start(i + 1) - 1
        a(k) = mod(3*a(k) + i, 1009)
      end do
    end do
    if (lap == 2) call spoil(order, start)
  end do

  ! The loop changes its own index array.
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, 99
    a(order(i)) = i
    order(i + 1) = mod(a(i), 100) + 1
  end do
  print *, a
end

subroutine spoil(order, start)
  integer :: order(100), start(101)
  order(51) = order(50)
  order(100) = order(1)
  start(51) = 2
end
