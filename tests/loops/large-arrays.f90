! Local and private arrays of 100 MB do not go on a stack.
! RUN: %verdicts
! RUN: %compare
program large
  double precision :: a(3), x(13000000)
  n = 13000000 - command_argument_count()
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 3
    call with_local(i, a(i), n)
  end do
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'x' is private
  do i = 1, 3
    do j = 1, n, 10000
      x(j) = i + j
    end do
    do j = 1, n, 10000
      a(i) = a(i) + x(j)
    end do
  end do
  print *, a
end

subroutine with_local(i, r, n)
  double precision :: r, t(13000000)
  do j = 1, n, 10000
    t(j) = i*j
  end do
  r = 0
  do j = 1, n, 10000
    r = r + t(j)
  end do
end
