! Callees that take descriptors, optional arguments or values are copied for the threads.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
module tools
  implicit none
  interface bump
    module procedure bump_integers, bump_reals
  end interface
  interface operator(.near.)
    module procedure near
  end interface
contains
  subroutine bump_integers(a, by, also)
    integer, intent(inout) :: a(:)
    integer, intent(in), optional :: by, also(:)
    a = a + size(a)
    if (present(by)) a = a + by
    if (present(also)) a = a + also
  end subroutine
  subroutine bump_reals(a)
    real, intent(inout) :: a(0:, :)
    a(0, :) = a(ubound(a, 1), :)
  end subroutine
  subroutine forward(a, by)
    integer, intent(inout) :: a(:)
    integer, intent(in), optional :: by
    call bump(a, by)
  end subroutine
  logical function near(a, b)
    integer, intent(in) :: a, b
    near = abs(a - b) < 50
  end function
  integer function digits_of(n)
    integer, value :: n
    digits_of = 0
    do while (n > 0)
      n = n/10
      digits_of = digits_of + 1
    end do
  end function
  integer function last(a)
    integer, allocatable, intent(in) :: a(:)
    last = a(ubound(a, 1)) + lbound(a, 1)
  end function
end module

program calls
  use tools
  implicit none
  integer :: m(9, 40), ones(9), i, k
  integer, allocatable :: table(:)
  real :: r(3, 4, 40)
  m = 1
  ones = 1
  r = reshape([(i, i = 1, size(r))], shape(r))
  allocate (table(-3:4), source=7)
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 40
    call bump(m(:, i))
    call bump(by=i, a=m(2:5, i))
    call bump(m(:, i), also=ones)
    call forward(m(:, i))
    call forward(m(3:, i), 5)
    call bump(r(:, :, i))
    k = i*i
    if (k .near. m(1, i)) m(1, i) = digits_of(k) + digits_of(100) + k + last(table)
  end do
  do i = 1, 40
    m(2, i) = +digits_of(i*i) + digits_of(i**3)*1
  end do
  do i = 1, 9
    call bump(m(i, :))
  end do
  do i = 1, 40
    call bump(r(:2, :, i))
  end do
  print *, m, r
end program
