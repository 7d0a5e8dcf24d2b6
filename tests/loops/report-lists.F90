! A report may print anything, and do anything else on its way to the STOP.
! RUN: %verdicts -DFORM=1
! RUN: %compare -DFORM=0
! RUN: %compare -DFORM=1
! RUN: %compare -DFORM=2
! RUN: %compare -DFORM=3
! RUN: %compare -DFORM=4
! RUN: %compare -DFORM=5
! RUN: %compare -DFORM=6
! RUN: %compare -DFORM=7 -fcheck=bounds
module errors
  logical :: verbose = .true.
contains
  subroutine fail(message, values)
    character(*) :: message
    real(8) :: values(:)
    if (verbose) print '(a, 9f6.1)', 'error: '//trim(message)//'!', values
    flush (6)
    stop 5
  end
end

program lists
  use errors
  integer :: a(100), g(3, 100), table(2, 2)
  real(8) :: x(4, 100), total = 0
  character(12) :: layout, name
  logical :: debug
  a = 0
  a(37:100:20) = FORM
  g = reshape([(i, i = 1, 300)], [3, 100])
  table = reshape([1, 2, 3, 4], [2, 2])
  x = 1.5
  layout = '(a, 9i5)'
  name = ' lists'
  debug = command_argument_count() > 0
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    g(1, i) = 2*g(1, i)
    if (a(i) == 1) then
      print *, 'implied', (j, g(j, i), j = 3, 1, -1), ((table(j, k), j = 1, k), k = 1, 2), (j, j = 1, 0)
      stop 1
    end if
  end do
  ! CHECK-NOT: sequential
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    g(2, i) = 2*g(2, i)
    if (a(i) == 2) then
      write (*, layout) adjustl(name), table, g(:, i), g(1:0, i)
      print *, x(::2, i)*2, sum(g(:, i))
      stop 2
    end if
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    g(3, i) = 2*g(3, i)
    if (a(i) == 3) then
      print *, 'result', twice(g(3, i)), (twice(g(j, i)), j = 1, 2)
      flush (unit=6)
      close (6)
      stop 3
    end if
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    if (a(i) == 4) then
      do j = 1, 3
        if (g(j, i) > 220) exit
        write (*, '(i5)', advance='no') g(j, i)
      end do
      print *
      if (i > 50) then
        stop 40
      else
        stop 41
      end if
    end if
    g(1, i) = i
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    x(2, i) = i
    if (a(i) == 5) call fail(name, x(:, i))
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    x(3, i) = i
    if (a(i) == 6) call compose('lists', i)
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    g(2, i) = i
    if (a(i) == 7) goto 900
  end do

  ! Later iterations would have changed what it prints.
  ! CHECK: :[[@LINE+1]]: sequential: 'g'
  do i = 1, 100
    g(1, i) = 3*i
    if (a(i) == 8) then
      print *, g
      stop 8
    end if
  end do
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: test: line [[@LINE+4]] does not execute
  do i = 1, 100
    total = max(total, x(1, i)*i)
    if (debug) then
      print *, total, g
      stop 9
    end if
  end do
  ! It may not stop.
  ! CHECK: :[[@LINE+1]]: sequential: line [[@LINE+5]] has a STOP statement
  do i = 1, 100
    if (a(i) == 0) then
      print *, g(:, i)
      if (g(1, i) > 0) cycle
      stop 10
    end if
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    if (a(i) == 0) then
      print *, i
      call perhaps(i)
    end if
  end do
  print *, sum(g), sum(x), total
  stop
900 m = 0
  do j = 1, 2
    m = m + table(1, j)
  end do
  if (m == 4) print *, 'distant', g(:, i), (table(j, 1), j = 1, m/2)
  stop 7
end

function twice(n)
  twice = 2*n
end

subroutine compose(name, number)
  character(*) :: name
  character(40) :: message
  write (message, '(a, i4)') name(1:3), number
  write (*, *, iostat=k) trim(message)
  stop 6
end

subroutine perhaps(number)
  if (number > 0) return
  stop 11
end
