! The iterations of an outer loop move inside, in strips, where the dependences allow.
! RUN: %verdicts
! RUN: %compare
! RUN: %sized -O3
program interchange
  integer :: sizes(7) = [0, 1, 7, 8, 9, 257, 2100]
  do i = 1, size(sizes)
    call lines(sizes(i), sizes(size(sizes) + 1 - i) + 3)
  end do
end

subroutine lines(n, m)
  real(8) :: a(0:n + 1, 0:m + 1), x(0:n + 1), y(m), s, last
  call fill(a, size(a))
  call fill(x, size(x))

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'i' runs in strips of 256 inside 'j' at line [[@LINE+3]]
  do i = n, 1, -1
    last = x(i)
    do j = 1, m
      s = a(i, j) + last/2
      a(i, j) = s
      last = s*s/8
    end do
    x(i) = last
  end do
  call show(a, size(a))

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'j' runs in strips of 8 inside 'i' at line [[@LINE+3]]
  do j = 1, m
    s = 0
    do i = 1, n
      s = s + a(i, j)*x(i)
    end do
    y(j) = s
  end do
  call show(y, size(y))

  ! Its inner loop is not the same in each iteration.
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NOT: strips
  do i = 1, n
    do j = 1, min(i, m)
      x(i) = x(i) + a(i, j)
    end do
  end do
  call show(x, size(x))

  ! An element is read one column to the right in the next row.
  ! CHECK: :[[@LINE+2]]: pipelined
  ! CHECK-NOT: strips
  do i = 1, n
    do j = 1, m
      a(i, j) = (a(i - 1, j + 1) + a(i, j - 1))/2
    end do
  end do
  call show(a, size(a))

  ! Here it is read in the same column.
  ! CHECK: :[[@LINE+2]]: pipelined
  ! CHECK: 'i' runs in strips of 256 inside 'j'
  do i = 1, n
    do j = 1, m
      a(i, j) = (a(i - 1, j) + a(i, j - 1))/2
    end do
  end do
  call show(a, size(a))
end

include "Inputs/arrays.f90"
