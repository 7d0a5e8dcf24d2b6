! Allocatables are known apart. Pointers are tested for overlap, and for gaps, at run time.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
module grid
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  integer, allocatable, private :: weights(:)
contains
  subroutine start(n)
    integer, intent(in) :: n
    integer :: i
    allocate (u(0:n, -1:n), v(0:n, -1:n), weights(0:n))
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 0, n
      weights(i) = mod(i, 7)
    end do
    ! CHECK: :[[@LINE+1]]: parallel
    do i = -1, n
      call fill(i)
    end do
  end subroutine
  subroutine fill(j)
    integer, intent(in) :: j
    u(:, j) = weights + j
  end subroutine
  subroutine mark(j)
    integer, intent(in) :: j
    v(0, j) = j
  end subroutine
  subroutine smooth(j)
    integer, intent(in) :: j
    v(:, j) = 2*u(:, j)
  end subroutine
  subroutine hides(v)
    integer :: v, i
    ! CHECK: :[[@LINE+1]]: sequential
    do i = 1, v
      call mark(i)
    end do
  end subroutine
  subroutine shift(a, b)
    integer :: a(:), b(0:), i
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, size(a)
      a(i) = b(i - 1) + ubound(b, 1)
    end do
  end subroutine
end module

program descriptors
  use grid, only: start, smooth, shift
  implicit none
  type pair
    integer :: a, b
  end type
  integer, target :: pool(200)
  type(pair), target :: pairs(100)
  integer, pointer :: p(:), q(:)
  integer, allocatable :: never(:), grown(:)
  integer :: i, k
  call start(40)
  ! CHECK: :[[@LINE+1]]: parallel
  do i = -1, 40
    call smooth(i)
  end do
  call show

  pool = [(i, i = 1, 200)]
  pairs = pair(1, 2)
  do k = 1, 4
    p => pool(2:101)
    if (k == 1) q => pool(101:200)
    if (k == 2) q => pool(1:100)
    if (k == 3) p => pool(1:200:2)
    if (k == 4) p => pairs%b
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, 100
      p(i) = q(i) + i
    end do
    print *, pool, pairs
  end do
  call shift(pool(1:100:2), pool(101:))
  call shift(pool(1:50), pool(101:))
  print *, pool

  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 100
    if (k < 0) never(i) = 0
    pool(i) = i
  end do
  do k = 1, 4
    ! CHECK: :[[@LINE+1]]: parallel
    grown = pool(:50*(k/2)) + k
    print *, lbound(grown), ubound(grown), grown
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do k = 1, 4
    deallocate (grown)
    allocate (grown(k))
  end do
end program

subroutine show
  use grid, only: v
  print *, v
end subroutine
