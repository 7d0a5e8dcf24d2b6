! An array is private if each iteration writes the elements that it reads, or no iteration does.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fno-automatic -fdefault-integer-8
program arrays
  integer :: a(60), w(0:21), v(20)
  m = 20 + command_argument_count()
  a = 0
  w = 5
  v = 0

  ! The two ends keep their first values.
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'w' is private, with its first value, and its last value is kept
  do i = 1, 60
    do j = 1, m
      w(j) = i*j
    end do
    do j = 1, m
      a(i) = a(i) + w(j - 1) - 2*w(j + 1)
    end do
  end do
  print *, w

  ! Each element is read only after the one before it is written.
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'w' is private
  do i = 1, 60
    w(0) = i
    do j = 1, m
      w(j) = w(j - 1) + j
    end do
    a(i) = a(i) + w(m)
  end do
  ! CHECK: :[[@LINE+1]]: pipelined: 'w'
  do i = 1, 60
    do j = 1, m
      w(j) = mod(w(j + 1) + i, 100)
    end do
    a(i) = a(i) + w(1)
  end do
  ! CHECK: :[[@LINE+1]]: pipelined: 'w'
  do i = 1, 60
    do j = 1, m
      if (mod(a(i) + j, 3) == 0) w(j) = i
    end do
    a(i) = a(i) + w(2)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'w'
  do i = 1, 60
    do j = 1, m
      if (mod(a(i), 7) == j) exit
      w(j) = i
    end do
    a(i) = a(i) + w(3)
  end do

  ! Which iteration last writes an element depends on the data.
  ! CHECK: :[[@LINE+1]]: split: 'v'
  do i = 1, 60
    k = iand(a(i), 15) + 1
    do j = 1, k
      v(j) = i
    end do
    a(i) = a(i) + v(k)
  end do
  print *, a, v, w
end
