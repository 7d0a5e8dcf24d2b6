! RESHAPE is a loop, unless it pads or reorders.
! RUN: %verdicts
! RUN: %compare
program main
  implicit none
  integer :: i, n, row(600), a(20, 30), b(30, 20)
  integer, allocatable :: c(:, :)
  n = 20
  row = [(i, i = 1, 600)]
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  a = reshape(row, [n, 30]) + 1
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  b = reshape(a, shape(b))
  print *, a, b
  row = reshape(transpose(b), [600])
  a = reshape(a(n:1:-1, :), [20, 30])
  row(2:) = reshape(row, [599])
  print *, row, a
  do i = 1, 3
    c = reshape(row(::2), [n - i/3, 7])
    print *, shape(c), c
  end do
  a = reshape(row, [20, 30], order=[2, 1])
  b = reshape(row(:n), [30, 20], pad=[-1])
  print *, a, b
end program
