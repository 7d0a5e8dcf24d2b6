! Iterations may run together when none writes an element that another touches.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fdefault-integer-8
program dependences
  integer :: a(0:400), g(40, 40)
  n = 100 + command_argument_count()
  a = [(mod(7*i, 31), i = 0, 400)]
  g = 1

  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, n
    a(2*i) = a(2*i + 1) + i
  end do
  ! CHECK: :[[@LINE+2]]: sequential: 'a' is written at line [[@LINE+4]], and another iteration may read {{.*}} at line [[@LINE+3]]
  ! CHECK: try:
  do i = 1, n
    k = a(i - 1)
    a(i) = mod(k + a(i), 97)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'a' is written at line [[@LINE+2]], and another iteration may read {{.*}} at line [[@LINE+2]]
  do i = 1, n
    a(i) = a(i + 1) + 1
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'a' is written at line [[@LINE+2]], and another iteration may write
  do i = 1, n
    a(i/2) = i
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, n
    a(i) = a(2*n + 1 - i) + 1
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'a'
  do i = 1, n
    a(i) = a(n + 1 - i) + 1
  end do
  print *, a

  ! CHECK: :[[@LINE+1]]: pipelined: 'g'
  do j = 2, 40
    ! CHECK: :[[@LINE+1]]: parallelized
    do i = 2, 40
      g(i, j) = mod(g(i - 1, j - 1) + g(i, j - 1), 1009)
    end do
  end do
  ! One triangle is written and the other read.
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, 40
    do i = 1, j - 1
      g(i, j) = g(j, i) + j
    end do
  end do
  ! CHECK: :[[@LINE+1]]: pipelined: 'g'
  do j = 1, 40
    do i = 1, 40
      g(i, j) = g(j, i) + j
    end do
  end do
  print *, g
end
