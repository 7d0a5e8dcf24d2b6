! The parallel copy of an expression gives the bits of the original.
! RUN: %verdicts
! RUN: %compare -ffp-contract=off
! RUN: %compare -O3 -fdefault-integer-8
program expressions
  implicit double precision (a-h, o-y), complex(8) (z)
  parameter (n = 200, third = 1./3., e = 2.7**2, zi = (0, 1))
  dimension a(n, 4), z(n), k(n, 2)
  real :: r(n)
  logical(1) :: l(n)
  square(y) = y*y + x
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, n
    x = i*0.1
    r(i) = amax1(sngl(x), 3.) - (-x)**2 + x**(-1) + sign(1., 2. - i) + alog10(real(i))
    a(i, 1) = -x**2 - (x - third) - x/(x*e)/(x/3) + dprod(r(i), 3.) + square(x + 1)
    a(i, 2) = dsqrt(x) + datan2(x, 1d0) + dmod(x, .3d0) + x**.5 + 2d0**x + 0.1
    a(i, 3) = dimag(zi*x) + cdabs(zi + x) + 1d0/3*x + x*2*3.3 + x/7/3
    a(i, 4) = (x + 1d16) - 1d16 + epsilon(1.)
    z(i) = dcmplx(x, -x)*conjg(zi) + cmplx(x, 1) + (1.1, 2.2)/x + (zi + x)**3
    k(i, 1) = nint(x) + isign(i, -1) + idim(i, 5) + ishft(i, -2) + not(i) + ibits(i, 1, 3)
    k(i, 2) = -i/3*2 + mod(-i, 7) + modulo(-i, 7) + (-2)**mod(i, 4) + x
    l(i) = x > 3 .neqv. .not. btest(i, 1)
  end do
  print '(4z17)', a, z, r
  print *, k, l
end
