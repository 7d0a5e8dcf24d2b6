! The physics of independent columns of air: condensation, radiation and implicit mixing.
module physics
  implicit none
  integer, parameter :: wp = kind(1d0)
  real(wp), parameter :: latent = 2490, dt = 60
contains
  pure real(wp) function saturation(t, p)
    real(wp), intent(in) :: t, p
    saturation = 380/p*exp(17.27_wp*(t - 273.16_wp)/(t - 35.86_wp))
  end

  subroutine condense(n, p, t, q, rain)
    integer, intent(in) :: n
    real(wp), intent(in) :: p(n)
    real(wp), intent(inout) :: t(n), q(n), rain
    real(wp) :: most, excess
    integer :: k
    do k = 1, n
      most = saturation(t(k), p(k))
      if (q(k) > most) then
        excess = (q(k) - most)/(1 + latent*most*4098/(t(k) - 35.86_wp)**2)
        q(k) = q(k) - excess
        t(k) = t(k) + latent*excess
        rain = rain + excess
      end if
    end do
  end

  subroutine radiate(n, t, q)
    integer, intent(in) :: n
    real(wp), intent(inout) :: t(n)
    real(wp), intent(in) :: q(n)
    real(wp) :: passes(n), glow(n), down(0:n), up(0:n)
    integer :: k
    passes = exp(-0.02_wp - 20*q)
    glow = 5.67e-8_wp*t**4*(1 - passes)
    down(0) = 0
    do k = 1, n
      down(k) = down(k - 1)*passes(k) + glow(k)
    end do
    up(n) = 400
    do k = n, 1, -1
      up(k - 1) = up(k)*passes(k) + glow(k)
    end do
    t = t + dt*5e-6_wp*(up(1:n) - up(0:n - 1) + down(0:n - 1) - down(1:n))
  end

  subroutine mix(n, t, x)
    integer, intent(in) :: n
    real(wp), intent(in) :: t(n)
    real(wp), intent(inout) :: x(n)
    real(wp) :: rate(0:n), ratio(0:n), pivot
    integer :: k
    rate = 0
    do k = 1, n - 1
      rate(k) = 0.01_wp*sqrt(max(t(k + 1) - t(k), 0.01_wp))
    end do
    ratio(1) = rate(1)/(1 + rate(1))
    x(1) = x(1)/(1 + rate(1))
    do k = 2, n
      pivot = 1/(1 + rate(k) + rate(k - 1)*(1 - ratio(k - 1)))
      ratio(k) = rate(k)*pivot
      x(k) = (x(k) + rate(k - 1)*x(k - 1))*pivot
    end do
    do k = n - 1, 1, -1
      x(k) = x(k) + ratio(k)*x(k + 1)
    end do
  end
end

program columns
  use physics
  implicit none
  integer, parameter :: levels = 60, nx = 96, ny = 48
  real(wp), allocatable :: t(:, :, :), q(:, :, :), rain(:, :)
  real(wp) :: p(levels)
  integer :: i, j, k, step
  allocate (t(levels, nx, ny), q(levels, nx, ny), rain(nx, ny))
  p = [(2e4_wp + 8e4_wp*k/levels, k = 1, levels)]
  rain = 0
  do j = 1, ny
    do i = 1, nx
      do k = 1, levels
        t(k, i, j) = 220 + 70*p(k)/1e5_wp + 5*sin(0.1_wp*i + 0.2_wp*j)
        q(k, i, j) = saturation(t(k, i, j), p(k))*(0.8_wp + 0.3_wp*cos(0.07_wp*i*j + k))
      end do
    end do
  end do
  do step = 1, 300
    do j = 1, ny
      do i = 1, nx
        call radiate(levels, t(:, i, j), q(:, i, j))
        call mix(levels, t(:, i, j), q(:, i, j))
        call condense(levels, p, t(:, i, j), q(:, i, j), rain(i, j))
      end do
    end do
  end do
  print '(2f20.8)', sum(t)/size(t), sum(rain)
end
