! Filters many short signals through a Fourier transform and back.
program spectra
  implicit none
  integer, parameter :: n = 256, signals = 1000
  complex(8) :: roots(0:n/2 - 1)
  real(8), save :: x(0:n - 1, signals)
  integer :: reversed(0:n - 1), i, j, pass
  roots = [(exp(cmplx(0, -8*atan(1d0)*i/n, 8)), i = 0, n/2 - 1)]
  reversed(0) = 0
  do i = 1, n - 1
    reversed(i) = reversed(i/2)/2 + mod(i, 2)*n/2
  end do
  do j = 1, signals
    x(:, j) = [(mod(i*j, 23), i = 0, n - 1)]
  end do
  do pass = 1, 300
    do j = 1, signals
      call filter(n, x(0, j), roots, reversed)
    end do
  end do
  print '(f20.6)', sum(x**2)
end

subroutine filter(n, x, roots, reversed)
  implicit none
  integer :: n, reversed(0:n - 1), i
  real(8) :: x(0:n - 1)
  complex(8) :: roots(0:*), z(0:n - 1), w(0:n - 1)
  do i = 0, n - 1
    z(reversed(i)) = x(i)
  end do
  call butterflies(n, z, roots)
  do i = 0, n - 1
    w(reversed(i)) = conjg(z(i))*(1 - 1d-5*min(i, n - i))
  end do
  call butterflies(n, w, roots)
  do i = 0, n - 1
    x(i) = real(w(i))/n
  end do
end

subroutine butterflies(n, z, roots)
  implicit none
  integer :: n, half, k, i
  complex(8) :: z(0:n - 1), roots(0:*), t
  half = 1
  do while (half < n)
    do k = 0, half - 1
      do i = k, n - 1, 2*half
        t = roots(k*(n/(2*half)))*z(i + half)
        z(i + half) = z(i) - t
        z(i) = z(i) + t
      end do
    end do
    half = 2*half
  end do
end
