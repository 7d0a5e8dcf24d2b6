! Shallow water on a doubly periodic grid with a halo, and a timer for each part of a step.
! Reads m, n, the steps and how often to report.
module sea
  implicit none
  integer, parameter :: wp = kind(1d0)
  integer :: m, n
  real(wp), allocatable, dimension(:, :) :: u, v, p, uold, vold, pold, unew, vnew, pnew, fu, fv, q, e
  real(wp) :: dt = 20, dx = 1d5, filter = 1d-3
contains
  function seconds()
    real(wp) :: seconds
    integer(8) :: count, rate
    call system_clock(count, rate)
    seconds = real(count, wp)/rate
  end function

  subroutine wrap(a)
    real(wp), intent(inout) :: a(0:, 0:)
    a(0, 1:n) = a(m, 1:n)
    a(m + 1, 1:n) = a(1, 1:n)
    a(:, 0) = a(:, n)
    a(:, n + 1) = a(:, 1)
  end subroutine

  subroutine fluxes
    integer :: j
    !$omp parallel do
    do j = 1, n
      fu(1:m, j) = .5_wp*(p(1:m, j) + p(0:m - 1, j))*u(1:m, j)
      fv(1:m, j) = .5_wp*(p(1:m, j) + p(1:m, j - 1))*v(1:m, j)
      q(1:m, j) = 4/dx*(v(1:m, j) - v(0:m - 1, j) - u(1:m, j) + u(1:m, j - 1)) &
        /(p(0:m - 1, j - 1) + p(1:m, j - 1) + p(1:m, j) + p(0:m - 1, j))
      e(1:m, j) = p(1:m, j) + .25_wp*(u(2:m + 1, j)**2 + u(1:m, j)**2 + v(1:m, j + 1)**2 + v(1:m, j)**2)
    end do
    call wrap(fu)
    call wrap(fv)
    call wrap(q)
    call wrap(e)
  end subroutine

  subroutine leap(span)
    real(wp), intent(in) :: span
    integer :: i, j
    !$omp parallel do
    do j = 1, n
      do i = 1, m
        unew(i, j) = uold(i, j) - span/dx*(e(i, j) - e(i - 1, j)) &
          + span/8*(q(i, j + 1) + q(i, j))*(fv(i, j + 1) + fv(i - 1, j + 1) + fv(i - 1, j) + fv(i, j))
        vnew(i, j) = vold(i, j) - span/dx*(e(i, j) - e(i, j - 1)) &
          - span/8*(q(i + 1, j) + q(i, j))*(fu(i + 1, j) + fu(i, j) + fu(i, j - 1) + fu(i + 1, j - 1))
        pnew(i, j) = pold(i, j) - span/dx*(fu(i + 1, j) - fu(i, j) + fv(i, j + 1) - fv(i, j))
      end do
    end do
    call wrap(unew)
    call wrap(vnew)
    call wrap(pnew)
  end subroutine

  subroutine smooth(old, now, new)
    real(wp), intent(inout) :: old(:, :), now(:, :)
    real(wp), intent(in) :: new(:, :)
    !$omp parallel workshare
    old = now + filter*(new - 2*now + old)
    now = new
    !$omp end parallel workshare
  end subroutine

  subroutine report(step)
    integer, intent(in) :: step
    real(wp) :: mass, energy
    !$omp parallel workshare
    mass = sum(p(1:m, 1:n))
    energy = sum(u(1:m, 1:n)**2 + v(1:m, 1:n)**2)
    !$omp end parallel workshare
    print '(i6, 2es20.11)', step, mass, energy
  end subroutine
end module

program water
  use sea
  implicit none
  real(wp), parameter :: twopi = 8*atan(1._wp)
  integer :: i, j, step, steps, every
  real(wp) :: span, t0, t1, spent(3)

  read *, m, n, steps, every
  allocate (u(0:m + 1, 0:n + 1))
  allocate (v, p, uold, vold, pold, unew, vnew, pnew, fu, fv, q, e, mold=u)
  !$omp parallel do
  do j = 0, n + 1
    do i = 0, m + 1
      u(i, j) = sin(twopi*j/n)
      v(i, j) = cos(twopi*i/m)
      p(i, j) = 5d4 + u(i, j)*v(i, j)
      uold(i, j) = u(i, j)
      vold(i, j) = v(i, j)
      pold(i, j) = p(i, j)
    end do
  end do

  spent = 0
  span = dt
  do step = 1, steps
    t0 = seconds()
    call fluxes
    t1 = seconds()
    spent(1) = spent(1) + (t1 - t0)
    call leap(span)
    t0 = seconds()
    spent(2) = spent(2) + (t0 - t1)
    call smooth(uold, u, unew)
    call smooth(vold, v, vnew)
    call smooth(pold, p, pnew)
    spent(3) = spent(3) + (seconds() - t0)
    span = 2*dt
    if (mod(step, every) == 0) call report(step)
  end do
  print '(a, 3f9.3)', 'seconds', spent
end program
