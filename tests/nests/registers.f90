! Updates keep blocks of their targets in registers, and each element gets its terms in order.
! RUN: %verdicts -mavx2
! RUN: %compare
! RUN: %sized -O3 -march=native
! RUN: %sized -O0 -fcheck=bounds
program registers
  integer :: sizes(9) = [0, 1, 9, 13, 25, 49, 241, 257, 385]
  do i = 1, size(sizes)
    call products(sizes(i), sizes(mod(i + 3, size(sizes)) + 1), sizes(mod(i + 1, size(sizes)) + 1))
    call triangles(min(sizes(i), 260))
  end do
end

subroutine products(n, m, l)
  real(8) :: a(n, l), b(l, m), c(n, m), s, t
  call fill(a, size(a))
  call fill(b, size(b))
  call fill(c, size(c))

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: line [[@LINE+4]] keeps 8 'i' by 6 'j' in registers along 'k'
  do i = 1, n
    do j = 1, m
      do k = 1, l
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
  call show(c, size(c))

  ! CHECK: line [[@LINE+5]] keeps 8 'i' by 6 'j' in registers along 'k'
  do k = l, 1, -1
    do j = 1, m
      t = b(k, j)/k
      do i = 1, n
        c(i, j) = c(i, j) - t*a(i, k)
      end do
    end do
  end do
  call show(c, size(c))

  ! CHECK: 's' becomes an array, with an element for each (j, i)
  ! CHECK: line [[@LINE+5]] keeps
  do j = 1, m
    do i = 1, n
      s = 0
      do k = 1, l
        s = s + (a(i, k) - b(k, j))**2
      end do
      c(i, j) = c(i, j)/2 + s
    end do
  end do
  call show(c, size(c))

  ! CHECK: line [[@LINE+4]] keeps
  do j = 1, m
    do k = 1, l
      do i = 1, n
        if (a(i, k) + b(k, j) < c(i, j)) c(i, j) = a(i, k) + b(k, j)
      end do
    end do
  end do
  call show(c, size(c))

  ! CHECK: line [[@LINE+4]] keeps
  do j = 1, m
    do i = 1, n
      do k = 1, l
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
        c(i, j) = c(i, j)/2 - b(k, j)*a(i, 1)
      end do
    end do
  end do
  call show(c, size(c))

  ! An operand that is neither a row nor a column.
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NOT: in registers
  do j = 1, m
    do k = 1, l
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*b(k, j)*mod(i + j, 3)
      end do
    end do
  end do
  call show(c, size(c))
end

! CHECK: :[[@LINE+5]]: parallel
subroutine triangles(n)
  real(8) :: a(n, n), b(n, n)
  call fill(a, size(a))
  call fill(b, size(b))
  do i = 1, n
    a(i, i) = a(i, i) + n
  end do

  ! CHECK: :[[@LINE+2]]: pipelined
  ! CHECK: line [[@LINE+7]] keeps
  do k = 1, n - 1
    do i = k + 1, n
      a(i, k) = a(i, k)/a(k, k)
    end do
    do j = k + 1, n
      do i = k + 1, n
        a(i, j) = a(i, j) - a(i, k)*a(k, j)
      end do
    end do
  end do
  call show(a, size(a))

  ! CHECK: line [[@LINE+5]] keeps
  do j = 1, n
    do k = n, 1, -1
      b(k, j) = b(k, j)/a(k, k)
      do i = 1, k - 1
        b(i, j) = b(i, j) - b(k, j)*a(i, k)
      end do
    end do
  end do
  call show(b, size(b))

  ! Each step reads a row and a column of what the step before wrote, anywhere.
  ! CHECK: :[[@LINE+2]]: sequential
  ! CHECK-NOT: in registers
  do k = 1, n
    do j = 1, n
      do i = 1, n
        b(i, j) = min(b(i, j), b(i, k) + b(k, j) + 0.1d0)
      end do
    end do
  end do
  call show(b, size(b))
  ! CHECK: loops:
end

include "Inputs/arrays.f90"
