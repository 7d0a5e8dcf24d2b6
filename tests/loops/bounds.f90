! Every shape of DO loop runs the same iterations and leaves the same index.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fcheck=all
program bounds
  integer :: steps(5) = [1, 3, -1, -4, 200]
  do k = 1, 5
    call sweep(-7, 60, steps(k))
    call sweep(60, -7, steps(k))
    call sweep(5, 5, steps(k))
    call sweep(5, 6, steps(k))
  end do
end

subroutine sweep(first, last, step)
  integer :: first, last, step, a(-10:70)
  integer(2) :: short
  integer(8) :: long
  a = 0
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = first, last
    a(i) = a(i) + 1
  end do
  print *, i
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = first, last, -3
    a(i) = a(i) + 10
  end do
  print *, i
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = first, last, step
    a(i) = a(i) + 100
  end do
  print *, i

  ! The count is fixed before the body changes the bound.
  limit = last
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = first, limit
    limit = i/2
    a(i) = a(i) + limit
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do short = first, last
    a(short) = a(short) + short
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do long = 2_8**40 + first, 2_8**40 + last
    a(long - 2_8**40) = a(long - 2_8**40) + mod(long, 7_8)
  end do
  print *, limit, short, long

  i = first
  ! CHECK: :[[@LINE+1]]: sequential: the loop at line [[@LINE+1]] has no {{.*}}count
  do while (a(i) > 0 .and. i < last)
    i = i + 1
  end do
  print *, i, a
end
