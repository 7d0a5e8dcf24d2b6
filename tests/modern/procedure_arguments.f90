! A call through a dummy procedure or a procedure pointer is a call of one of its targets.
! RUN: %verdicts
! RUN: %compare -Wl,--no-warn-execstack
module shapes
  implicit none
  private :: hidden
  abstract interface
    real(8) function curve(x)
      real(8), intent(in) :: x
    end function
    real(8) function norm(v)
      real(8), intent(in) :: v(:)
    end function
  end interface
  procedure(curve), pointer :: chosen => null()
  real(8) :: last = 0
contains
  real(8) function square(x)
    real(8), intent(in) :: x
    square = x*x
  end function

  real(8) function hidden(x)
    real(8), intent(in) :: x
    hidden = x + 7
  end function

  real(8) function remember(x)
    real(8), intent(in) :: x
    last = last/2 + x
    remember = last
  end function

  real(8) function largest(v)
    real(8), intent(in) :: v(:)
    largest = v(1) + v(size(v))
  end function

  subroutine tabulate(f, y)
    procedure(curve) :: f
    real(8) :: y(:)
    integer :: i
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do i = 1, size(y)
      y(i) = y(i) + f(real(i, 8))
    end do
  end subroutine

  subroutine tabulate_hidden(y)
    real(8) :: y(:)
    call tabulate(hidden, y)
  end subroutine

  subroutine recur(f, y)
    procedure(curve) :: f
    real(8) :: y(:)
    integer :: i
    ! CHECK-DAG: :[[@LINE+1]]: sequential: 'last'
    do i = 1, size(y)
      y(i) = y(i) + f(real(i, 8))
    end do
  end subroutine

  subroutine columns(f, m, y)
    procedure(norm) :: f
    real(8) :: m(:, :), y(:)
    integer :: j
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do j = 1, size(y)
      y(j) = f(m(:, j))
    end do
  end subroutine

  subroutine by_pointer(y)
    real(8) :: y(:)
    integer :: i
    ! CHECK-DAG: :[[@LINE+1]]: parallelized: its iterations are independent if the run-time tests
    do i = 1, size(y)
      y(i) = y(i) + chosen(real(i, 8))
    end do
  end subroutine
end module

subroutine sweep(step, a, n)
  integer n, a(3, n), j
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do j = 2, n
    call step(a(1, j), j)
  end do
end subroutine

subroutine fill(v, j)
  integer v(3), j
  v = v + j
end subroutine

subroutine carry(v, j)
  integer v(*), j, k
  k = -2
  v(1) = v(k) + j
end subroutine

subroutine count(v, j)
  integer v(3), j
  integer :: calls = 0
  calls = mod(3*calls + j, 100)
  v(1) = v(1) + calls
end subroutine

program main
  use shapes
  implicit none
  real(8) :: y(200), m(3, 200), shift
  integer :: a(3, 200), i
  external fill, carry, count
  y = 0
  shift = 0.5d0
  call tabulate(square, y)
  call tabulate(first, y)
  call tabulate(second, y)
  call tabulate_hidden(y)
  print *, y(1), y(77), y(200)
  call recur(remember, y)
  chosen => square
  call by_pointer(y)
  chosen => remember
  call by_pointer(y)
  chosen => first
  call by_pointer(y)
  print *, y(1), y(77), y(200)
  m = spread(y, 1, 3)
  call columns(largest, m, y)
  print *, y(1), y(77), y(200)
  a = 1
  call sweep(fill, a, 200)
  call sweep(carry, a, 200)
  call sweep(count, a, 200)
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do i = 1, 200, 20
    call sweep(fill, a(1, i), 20)
  end do
  print *, a(1, :)
contains
  real(8) function first(x)
    real(8), intent(in) :: x
    first = x + shift
  end function

  real(8) function second(x)
    real(8), intent(in) :: x
    second = x*shift
  end function
end program
