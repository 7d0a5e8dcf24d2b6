! Arrays of structures, elemental calls, searches, and reductions in the test that ends a loop.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
module vectors
  implicit none
  type vec
    real(8) :: x, y(2)
  end type
  type cell
    type(vec) :: v
    integer :: id
  end type
  interface operator(+)
    module procedure plus
  end interface
  interface assignment(=)
    module procedure from_real
  end interface
  type(vec) :: shared(40)
  integer :: serial = 0
contains
  elemental type(vec) function plus(a, b)
    type(vec), intent(in) :: a, b
    plus = vec(a%x + b%y(1), a%y + b%x)
  end function
  elemental type(vec) function beyond(a)
    type(vec), intent(in) :: a
    beyond = a + shared(1)
  end function
  elemental real(8) function weight(a, by)
    type(vec), intent(in) :: a
    integer, intent(in) :: by
    weight = a%x*by + a%y(2)
  end function
  elemental subroutine from_real(a, s)
    type(vec), intent(out) :: a
    real(8), intent(in) :: s
    a = vec(s, [1d0, 2*s])
  end subroutine
  elemental subroutine bump(a, b)
    real(8), intent(inout) :: a
    real(8), intent(in) :: b
    a = 2*a + b
  end subroutine
  impure elemental subroutine number(id)
    integer, intent(out) :: id
    serial = mod(3*serial, 101) + 1
    id = serial
  end subroutine
end module

program elementals
  use vectors
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 40
  type(vec) :: v(n), w(0:n - 1)
  type(vec), allocatable :: grown(:)
  type(cell) :: c(n, 2)
  real(8) :: a(n), b(n), m(5, n), old(n), nan
  integer :: i, k(n), at(2), first, last, bits
  a = [(mod(i*i, 13), i = 1, n)]
  k = [(mod(i*5, 7), i = 1, n)]
  ! CHECK: :[[@LINE+1]]: parallel
  v = a
  ! CHECK: :[[@LINE+1]]: parallel
  w = v(n:1:-1)
  ! CHECK: :[[@LINE+1]]: parallel
  c = cell(vec(1, 2), 3)
  ! CHECK: :[[@LINE+1]]: parallel
  c(:, 2)%v = c(:, 2)%v + (v + w(3))
  ! CHECK: :[[@LINE+1]]: parallel
  b = weight(c(:, 2)%v, k + 1)
  ! CHECK: :[[@LINE+1]]: parallel
  call bump(b=b/2, a=a)
  ! CHECK: :[[@LINE+1]]: parallel
  if (n > 2) call bump(w%x, w%y(1))
  grown = v
  ! CHECK: :[[@LINE+1]]: parallel
  grown = grown + w
  grown = w(:5)
  shared = v
  ! CHECK: :[[@LINE+1]]: sequential
  call number(c%id)
  ! CHECK-NOT: parallel
  v(2:) = v(:n - 1)
  v = v + v(2)
  shared = beyond(shared)
  call bump(a(2:), a(:n - 1))
  print *, v, w, c, a, b, grown, shared

  ! CHECK: :[[@LINE+1]]: parallel
  first = maxloc(k, 1)
  ! CHECK: :[[@LINE+1]]: parallel
  last = minloc(a - b, dim=1, mask=k > 3)
  ! CHECK: :[[@LINE+1]]: parallel
  bits = iany(k*8)
  m = reshape([(sin(1d0*i)*3**mod(i, 5), i = 1, 5*n)], shape(m))
  at = maxloc(m)
  print *, first, last, bits, at
  nan = ieee_value(nan, ieee_quiet_nan)
  m(:, 1) = nan
  m(:2, 2) = nan
  m(:, 3) = ieee_value(nan, ieee_negative_inf)
  m(1, 3) = nan
  m(:, 4) = 0
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    k(i) = 10*maxloc(m(:, i), 1) + minloc(m(:, i), 1, m(:, i) > 2)
    b(i) = norm2(m(:, i))
  end do
  print *, k, b(4:)

  do i = 1, 1000
    old = a
    a = a/2 + 1
    ! CHECK: :[[@LINE+1]]: parallel
    if (maxval(abs(a - old)) < 1d-3) exit
    ! CHECK: :[[@LINE+1]]: parallel
    if (count(a > 3) == 0) then
      print *, 'small at', i
      exit
    end if
    ! CHECK: :[[@LINE+1]]: parallel
    if (minval(a) > 9) cycle
  end do
  print *, i, a
end program
