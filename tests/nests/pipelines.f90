! Tiles that follow each other keep the dependences of a sweep.
! RUN: %verdicts
! RUN: %compare
! RUN: %sized -O3
program pipelines
  integer :: sizes(7) = [0, 1, 2, 4, 9, 65, 257]
  do i = 1, size(sizes)
    call sweeps(sizes(i), sizes(size(sizes) + 1 - i))
    call sweeps(sizes(i), sizes(i))
  end do
end

subroutine sweeps(n, m)
  real(8) :: a(-1:n + 2, -1:m + 2), total
  integer :: h(0:n, 0:m), best, way
  call fill(a, size(a))

  ! CHECK: :[[@LINE+3]]: pipelined
  ! CHECK-NEXT: tiles of (j, i) at
  ! CHECK-NEXT: threads follow each other along 'i'; each runs along 'j'
  do j = 1, m
    do i = 1, n
      a(i, j) = (a(i - 1, j) + a(i, j - 1))/2 + a(i, j)/4
    end do
  end do
  call show(a, size(a))

  ! CHECK: :[[@LINE+2]]: pipelined
  ! CHECK-NEXT: tiles of (-j, -i) at
  do j = m, 1, -1
    do i = n, 1, -1
      a(i, j) = (a(i + 1, j) + a(i, j + 1))/2 - a(i, j)/4
    end do
  end do
  call show(a, size(a))

  ! CHECK: :[[@LINE+2]]: pipelined
  ! CHECK-NEXT: tiles of (j, 2*j + i) at
  do j = 1, m
    do i = 1, n
      a(i, j) = (a(i - 1, j) + a(i + 2, j - 1))/3
    end do
  end do
  call show(a, size(a))

  ! A step, and a condition on data.
  ! CHECK: :[[@LINE+1]]: pipelined
  do j = 1, m
    do i = 1, n, 3
      if (a(i, j) > 0.1d0) a(i, j) = a(i + 1, j - 1)/2 + a(i, j - 1)/4
    end do
  end do
  call show(a, size(a))

  do way = -1, 1, 2
    call sweep(a, n, m, way)
  end do
  call show(a, size(a))

  h = 0
  best = 0
  ! CHECK: :[[@LINE+2]]: pipelined
  ! CHECK: 'best' is a reduction
  do j = 1, m
    do i = 1, n
      k = merge(3, -2, mod(i*i, 5) == mod(j, 5))
      h(i, j) = max(0, h(i - 1, j - 1) + k, h(i - 1, j) - 1, h(i, j - 1) - 1)
      best = max(best, h(i, j))
    end do
  end do
  print *, best, sum(h)

  ! The first of a column needs the last of the column before.
  ! CHECK: :[[@LINE+1]]: sequential
  do j = 1, m
    do i = 1, n
      a(i, j) = (a(i - 1, j) + a(n + 1 - i, j - 1))/2
    end do
  end do
  call show(a, size(a))

  ! A running value goes through every element in turn.
  total = 0
  ! CHECK: :[[@LINE+1]]: sequential
  do j = 1, m
    do i = 1, n
      total = total/2 + a(i, j - 1)
      a(i, j) = total
    end do
  end do
  call show(a, size(a))

  ! What the inner loop leaves in its index is used.
  ! CHECK: :[[@LINE+1]]: sequential
  do j = 1, m
    do i = 1, n
      a(i, j) = (a(i - 1, j) + a(i, j - 1))/2
    end do
    a(0, j + 1) = a(0, j + 1) + i
  end do
  call show(a, size(a))

  ! The element that is read depends on data.
  ! CHECK: :[[@LINE+1]]: sequential
  do j = 1, m
    do i = 1, n
      a(i, j) = (a(i - 1, j) + a(mod(h(i, j), n) + 1, j - 1))/2
    end do
  end do
  call show(a, size(a))
end

subroutine sweep(a, n, m, way)
  real(8) :: a(-1:n + 2, -1:m + 2)
  integer :: way
  ! CHECK: :[[@LINE+3]]: pipelined
  ! CHECK-DAG: tiles of (-j, -i) at
  ! CHECK-DAG: tiles of (j, i) at
  do j = merge(1, m, way > 0), merge(m, 1, way > 0), way
    do i = merge(1, n, way > 0), merge(n, 1, way > 0), way
      a(i, j) = (a(i - way, j) + a(i, j - way))/2 + a(i, j)/8
    end do
  end do
end

include "Inputs/arrays.f90"
