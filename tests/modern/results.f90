! Functions whose results are structures or arrays, and updates through the user's operators.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O2 --fp=strict
! RUN: %compare -O0 -fcheck=bounds
module algebra
  implicit none
  type vec
    real(8) :: x = 0, y = 0.5d0
  end type
  type triple
    real(8) :: c(3)
    integer :: count
  contains
    procedure :: join
    generic :: operator(+) => join
  end type
  type particle
    type(vec) :: v
    real(8) :: m
  end type
  type tally
    integer :: n
  end type
  type(vec), parameter :: zero = vec(0, 0)
  integer :: calls = 0, width = 3, past(40) = 1
  interface operator(+)
    module procedure plus
  end interface
  interface operator(*)
    module procedure times, rotated
  end interface
  interface operator(.larger.)
    module procedure larger
  end interface
  interface assignment(=)
    module procedure from_real, from_vec
  end interface
contains
  elemental type(vec) function plus(a, b)
    type(vec), intent(in) :: a, b
    plus%x = a%x + b%x
    plus%y = a%y + b%y
  end function
  function times(s, a) result(b)
    real(8), intent(in) :: s
    type(vec), intent(in) :: a
    type(vec) :: b
    b = vec(s*a%x, s*a%y)
  end function
  type(vec) function rotated(a, b)
    type(vec), intent(in) :: a, b
    rotated = vec(a%x*b%x - a%y*b%y, a%x*b%y + a%y*b%x)
  end function
  type(vec) function clipped(a)
    type(vec), intent(in) :: a
    if (a%x > 9) clipped = a
  end function
  type(vec) function counted(a)
    type(vec), intent(in) :: a
    calls = 2*mod(calls, 99) + 1
    counted = vec(y=calls, x=a%x)
  end function
  type(triple) function join(a, b)
    class(triple), intent(in) :: a, b
    join%c = a%c + b%c
    join%count = a%count + b%count
  end function
  integer function larger(a, b)
    integer, intent(in) :: a, b
    larger = max(a, b)
  end function
  subroutine from_real(a, s)
    type(vec), intent(out) :: a
    real(8), intent(in) :: s
    a%x = s
  end subroutine
  subroutine from_vec(t, a)
    type(tally), intent(out) :: t
    type(vec), intent(in) :: a
    t%n = int(a%x + a%y)
  end subroutine
  pure function cross(a, b)
    real(8), intent(in) :: a(3), b(3)
    real(8) :: cross(3)
    cross = [a(2)*b(3) - a(3)*b(2), a(3)*b(1) - a(1)*b(3), a(1)*b(2) - a(2)*b(1)]
  end function
  pure function running(a) result(r)
    real(8), intent(in) :: a(:)
    real(8) :: r(0:size(a))
    integer :: i
    r(0) = 0
    do i = 1, size(a)
      r(i) = r(i - 1) + a(i)
    end do
  end function
  function ramp(n)
    integer, intent(in) :: n
    integer :: ramp(n), i
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, n
      ramp(i) = i*i
    end do
  end function
  function outer(n)
    integer, intent(in) :: n
    integer :: outer(2, n)
    ! CHECK: :[[@LINE+1]]: parallel
    outer = n
  end function
  pure integer function history(i)
    integer, intent(in) :: i
    history = past(i)
  end function
  function wide()
    integer :: wide(width)
    wide = 2
  end function
end module

program results
  use algebra
  implicit none
  integer, parameter :: n = 40
  type(particle) :: p(n)
  type(vec) :: total, force(5), w
  type(triple) :: t(n), all
  type(tally) :: tallies(n)
  real(8) :: x(3, n), y(3, n), s(n), rows(n, 3)
  integer :: i, j, top, k(n), grid(3, n)
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    p(i) = particle(2d0*vec(i, -i) + vec(x=1), mod(i, 4))
    t(i) = triple([i, 2*i, 3], 1)
    x(:, i) = [i, i*i, 7]
    rows(i, :) = x(:, i)
  end do
  total = zero
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    total = total + p(i)%v
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    total = total + p(i)%m*p(i)%v + p(n + 1 - i)%v
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    total = total + clipped(p(i)%v)
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    force(mod(i, 5) + 1) = force(mod(i, 5) + 1) + p(i)%v
  end do
  all = triple(0, 0)
  top = 0
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    all = all + t(i)
    top = top .larger. mod(i*i, 31)
  end do
  print *, total, force, all, top
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, n
    total = total*vec(0, 1)
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, n
    total = total + total
  end do
  ! CHECK: :[[@LINE+1]]: split
  do i = 1, n
    total = total + p(i)%v
    s(i) = total%y
  end do
  ! CHECK: :[[@LINE+1]]: split
  do i = 1, n
    p(i)%v = counted(p(i)%v)
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    w = zero
    do j = 1, i
      w = w + p(j)%v*vec(0, 1)
    end do
    tallies(i) = w + w
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    p(i)%v = p(i)%v*vec(1, 2)
    if (i > 30) p(i)%v = s(i)
  end do
  print *, total, s, p, w, tallies

  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    y(:, i) = cross(x(:, i) - x(:, 1), rows(n + 1 - i, :))
    y(:, i) = cross(y(:, i), x(:, i))
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    s(i) = maxval(running(x(1, :i)*2))
    k(i) = sum(ramp(i - 3))
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 2, n
    x(:, i) = cross(x(:, i - 1), [0d0, 0d0, 1d0])
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, n
    grid(:, i) = wide()
  end do
  ! CHECK-NOT: :[[@LINE+1]]: parallel
  forall (i=2:n) past(i) = history(i - 1) + 1
  print *, past
  call fill(grid)
  print *, x, y, s, k, grid
contains
  subroutine fill(m)
    integer, intent(out) :: m(3, n)
    m(2, :) = ramp(n)
    m(3:1:-2, :) = outer(n)
  end subroutine
end program
