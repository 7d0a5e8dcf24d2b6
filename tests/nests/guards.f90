! A plain block skips the conditions around its update, so each must be part of the block's test.
! RUN: %verdicts
! RUN: %compare
include "Inputs/arrays.f90"

subroutine guarded(n, m, a, b, c, alpha, trans, flags)
  real(8) :: a(n, n), b(n, n), c(n, n), alpha
  character :: trans
  logical :: flags(2)
  ! CHECK: line [[@LINE+5]] keeps
  do j = 1, n
    if (alpha > 0.5) then
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end if
  end do
  ! CHECK: line [[@LINE+5]] keeps
  do j = 1, n
    do k = 1, n
      if (trans == 'N' .or. flags(2)) then
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end if
    end do
  end do
  ! CHECK: line [[@LINE+6]] keeps
  do j = 1, n
    if ((mod(m, 3) == 1 .or. m*n > 150 .or. iand(m, 4) /= 0) .and. (m /= 7 .or. n /= 22) .and. &
        (m /= 4 .neqv. flags(1)) .and. min(m, n/4, 6) /= max(3, m - 4) .and. m /= 10) then
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end if
  end do
  do j = 1, min(n, m*m)
    do k = 1, int(alpha*n)
      do i = merge(1, 3, flags(1)), n/2
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
  do j = 1, n
    do k = 1, j/2
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
  do j = 1, n
    if (m == 2) cycle
    do k = 1, n
      s = 1
      if (m > 4) s = 2
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*(b(k, j)*s)
      end do
    end do
  end do
  do j = 1, n
    select case (m)
    case (1, 3:5)
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    case (8)
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) - a(i, k)*b(j, k)
        end do
      end do
    end select
  end do
  do j = 1, n
    do l = 1, m - 3
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end do
  end do
end

program guards
  real(8) :: a(1700), b(1700), c(1700)
  do n = 3, 41, 19
    do m = 0, 11
      write (*, *) n, m
      call fill(a, 1700)
      b = 1 - a
      c = a/3
      call guarded(n, m, a, b, c, m/11d0, merge('N', 'T', m < 3), [mod(m, 2) == 0, m > 8])
      call show(c, 1700)
    end do
  end do
end
