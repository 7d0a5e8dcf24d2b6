! Indices that a module or a host lends to several procedures keep no loops from being chained,
! unless something reads them afterwards.
! RUN: %verdicts
! RUN: %compare -O1
module state
  integer :: k, l, kept, base
  real(8) :: u(60, 60), f(60, 60)
contains
  subroutine step()
    ! CHECK: :[[@LINE+1]]: chained
    do l = 1, 60
      do k = 1, 60
        f(k, l) = u(k, l)**2/9
      end do
    end do
    do l = 2, 60
      do k = 1, 60
        u(k, l) = f(k, l) - f(k, l - 1)
      end do
    end do
  end subroutine

  subroutine damp()
    do kept = 1, 60
      u(:, kept) = u(:, kept)/2 + kept
    end do
    do base = 1, 60
      u(:, base) = u(:, base) + 1
    end do
  end subroutine

  subroutine show(a)
    real(8) :: a(base:)
    print *, lbound(a)
  end subroutine
end module

program main
  use state
  integer :: i, j, listed
  namelist /report/ listed
  u = 1
  do it = 1, 3
    call step()
    print *, u(7, 7)
    call damp()
    print *, kept
    call show(u(:, 1))
    call relax()
    write (*, report)
  end do
contains
  subroutine relax()
    ! CHECK: :[[@LINE+1]]: chained
    do j = 1, 60
      do i = 1, 60
        f(i, j) = u(i, j)/3
      end do
    end do
    do j = 1, 59
      do i = 1, 60
        u(i, j) = f(i, j + 1) - f(i, j)
      end do
    end do
    print *, u(9, 9)
    do listed = 1, 60
      u(1, listed) = 0
    end do
  end subroutine
end program
