! Innermost loops that test for their own ends, at sizes down to none.
! RUN: %compare -O0
! RUN: %compare -O3
! RUN: rm -rf %t.out && quern translate --min-work=0 %s -o %t.out
! RUN: FileCheck %s --input-file=%t.out/ends_quern.f90
! CHECK: The middle of this loop needs no tests
! CHECK: b(i, j) = a(i - 1, j) + a(i + 1, j)
module sweeps
contains
  subroutine smooth(a, b, first, n, m, skipped)
    real(8) :: a(:, :), b(:, :)
    integer :: first
    integer, optional :: skipped
    do j = 1, m
      do i = first, n
        b(i, j) = a(max(i - 1, 1), j) + a(min(i + 1, n), j)
      end do
      b(40, j) = i
    end do
    do j = 1, m
      do i = first, n
        if (i == 1 .or. i >= n - 1) then
          a(i, j) = 0
        else if (2 < i .and. n - i /= 3) then
          a(i, j) = b(i - 1, j) - b(i + 1, j)
        end if
        if (present(skipped)) then
          if (i == skipped) a(i, j) = -1
        end if
      end do
    end do
    ! The limit moves, so no iteration is in the middle for sure.
    do j = 1, m
      limit = n
      do i = first, n
        if (i < limit) b(i, j) = b(i, j) + 1
        limit = limit - 1
      end do
    end do
    do j = 1, m
      do i = first, n
        if (int(a(i, j), 8) == huge(1_8)) b(i, j) = 0
      end do
    end do
  end subroutine
end module

program ends
  use sweeps
  real(8) :: a(40, 9), b(40, 9)
  do n = -1, 30
    a = reshape([(mod(k*k, 31), k=1, 360)], shape(a))
    b = 0
    if (mod(n, 2) == 0) call smooth(a, b, 1 + mod(n + 1, 3), n, 9)
    if (mod(n, 2) /= 0) call smooth(a, b, 1 + mod(n + 1, 3), n, 9, 5)
    print *, a(:, 4), b(:, 9)
  end do
end program
