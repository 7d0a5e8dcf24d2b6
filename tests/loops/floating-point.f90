! By default only double-precision sums are regrouped, in blocks that suit any number of threads.
! RUN: %verdicts
! RUN: %compare --regrouped
! RUN: %verdicts --check-prefix=STRICT --fp=strict
! RUN: %compare --fp=strict -ffp-contract=off
! RUN: %verdicts --check-prefix=FAST --fp=fast
program sums
  integer, parameter :: n = 20000
  double precision :: x(n), wide, bins(8), factor
  real :: narrow, narrow_bins(8)
  complex(8) :: z
  x = [(1d0/i, i = 1, n)]
  wide = 0
  z = 0
  bins = 0
  narrow = 0
  narrow_bins = 0
  factor = 1

  ! CHECK: :[[@LINE+4]]: parallelized
  ! CHECK: 'wide' is a reduction{{$}}
  ! STRICT: :[[@LINE+2]]: parallelized
  ! STRICT: 'wide' is a reduction that keeps its order
  do i = 1, n
    wide = wide + x(i)*x(n + 1 - i)
    z = z + cmplx(x(i), -x(i)/3, 8)
  end do
  ! CHECK: :[[@LINE+2]]: parallelized
  ! STRICT: :[[@LINE+1]]: sequential: 'bins' is accumulated at line [[@LINE+2]]
  do i = 1, n
    bins(mod(i, 8) + 1) = bins(mod(i, 8) + 1) + x(i)
  end do
  print '(a, 11z17)', 'bits', wide, z, bins
  print '(11es17.8)', wide, z, bins

  ! CHECK: :[[@LINE+4]]: parallelized
  ! CHECK: 'narrow' is a reduction that keeps its order
  ! FAST: :[[@LINE+2]]: parallelized
  ! FAST: 'narrow' is a reduction{{$}}
  do i = 1, n
    narrow = narrow + real(x(i))
    if (mod(i, 3) == 0) narrow = narrow - x(i)**2
  end do
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'factor' is a reduction that keeps its order
  do i = 1, n
    factor = factor*(1 + x(i))
  end do
  ! CHECK: :[[@LINE+3]]: sequential: 'narrow_bins' is accumulated at line [[@LINE+4]]
  ! CHECK: try: {{.*}}--fp=fast
  ! FAST: :[[@LINE+1]]: parallelized
  do i = 1, n
    narrow_bins(mod(i, 8) + 1) = narrow_bins(mod(i, 8) + 1) + real(x(i))
  end do
  print '(10z17)', narrow, factor, narrow_bins
end
