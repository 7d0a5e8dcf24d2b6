! Each tile makes a nest's calls again, so a call must do nothing to its arguments but pass them.
! RUN: %verdicts
! RUN: %compare
include "Inputs/arrays.f90"

module rows
  type cell
    real(8) :: value, weight = 0.5
  end type
contains
  subroutine explicit(n, row, above)
    real(8) :: row(n), above(n)
    do i = 2, n
      row(i) = (row(i - 1) + above(i))/2
    end do
  end subroutine

  subroutine assumed(row, above, scale)
    real(8) :: row(:), above(:)
    real(8), optional :: scale
    do i = 2, size(row)
      row(i) = (row(i - 1) + above(i))/2
      if (present(scale)) row(i) = row(i)*scale
    end do
  end subroutine

  subroutine automatic(n, row, above, total)
    real(8) :: row(n), above(n), work(n)
    real(8), intent(out) :: total
    do i = 1, n
      work(i) = above(i)/2
    end do
    do i = 2, n
      row(i) = row(i - 1)/2 + work(i)
    end do
    total = row(n)
  end subroutine

  subroutine by_value(n, row, above, start)
    real(8) :: row(n), above(n)
    real(8), value :: start
    do i = 1, n
      start = (start + above(i))/2
      row(i) = start
    end do
  end subroutine

  subroutine fresh(n, row, above)
    type(cell), intent(out) :: row(n)
    type(cell) :: above(n)
    do i = 2, n
      row(i)%value = row(i)%weight*above(i - 1)%weight + above(i)%weight
      row(i)%weight = above(i)%weight/3
    end do
  end subroutine

  subroutine sections(n, a)
    real(8), target :: a(n, n)
    real(8), pointer :: p(:)
    real(8) :: totals(n)
    type(cell) :: cells(n, n)
    do j = 2, n
      call explicit(n, a(j, :), a(j - 1, :))
    end do
    call show(a, n*n)
    do j = 2, n
      call explicit(n, a(:, j), a(:, j - 1)/2)
    end do
    call show(a, n*n)
    do j = 2, n
      call assumed(a(j, :), a(j - 1, :))
    end do
    call show(a, n*n)
    do j = 2, n
      call assumed(a(n:1:-1, j), a(n:1:-1, j - 1), 0.9d0)
    end do
    call show(a, n*n)
    do j = 2, n
      call automatic(n, a(1, j), a(1, j - 1), totals(j))
    end do
    call show(totals(2:), n - 1)
    do j = 2, n
      call by_value(n, a(1, j), a(1, j - 1), 0.5d0)
    end do
    call show(a, n*n)
    cells%value = a
    do j = 2, n
      call fresh(n, cells(:, j), cells(:, j - 1))
    end do
    a = cells%weight
    call show(a, n*n)
    call fill(a, n*n)
    do j = 2, n
      p => a(j, :)
      do i = 2, n
        p(i) = (p(i - 1) + a(j - 1, i))/2
      end do
    end do
    call show(a, n*n)
    do j = 1, n
      associate (row => a(j, :), half => j/2d0)
        block
          complex(8) :: z
          logical :: odd
          z = half
          odd = .false.
          do i = 1, n
            z = z*(0.5, 0.1) + row(i)
            odd = .not. odd
            if (odd) row(i) = real(z)
          end do
        end block
      end associate
    end do
    call show(a, n*n)
  end subroutine

  subroutine through_shapes(a)
    real(8) :: a(:, :)
    ! CHECK: :[[@LINE+1]]: pipelined
    do j = 2, size(a, 2)
      call explicit(size(a, 1), a(:, j), a(:, j - 1))
    end do
  end subroutine
end module

program arguments
  use rows
  real(8) :: a(60, 60)
  do n = 3, 60, 19
    call fill(a, 3600)
    call sections(n, a)
    call through_shapes(a(1:n:2, :))
    call through_shapes(a)
    call show(a, 3600)
  end do
end
