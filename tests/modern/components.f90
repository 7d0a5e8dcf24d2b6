! Each component is a variable of its own.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
module kinds_of_things
  implicit none
  type vec
    real(8) :: x, y
  end type
  type body
    type(vec) :: at
    real(8) :: force(3)
    integer :: near
  end type
  type field
    integer :: n = 60
    real(8), allocatable :: u(:), v(:), unused(:)
  contains
    procedure :: double
  end type
  type, extends(field) :: tile
    integer :: id
  end type
  type(tile), allocatable :: tiles(:)
contains
  subroutine double(self, i)
    class(field), intent(inout) :: self
    integer, intent(in) :: i
    self%v(i) = 2*self%u(i) + self%n
  end subroutine
  subroutine halve(f)
    type(field) :: f
    integer :: i
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, f%n
      f%u(i) = f%v(i)/2
    end do
  end subroutine
  subroutine push(b)
    type(body), intent(inout) :: b
    b%force = b%force + b%at%x
  end subroutine
  integer function counted(i)
    integer, intent(in) :: i
    type(field) :: fresh
    counted = fresh%n + i
  end function
end module

program components
  use kinds_of_things
  implicit none
  type(body) :: b(60), work(3)
  type(vec) :: total, swap
  type(field) :: f
  integer :: i, k, t, numbers(60)
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 60
    b(i) = body(vec(i, -i), [1d0, 2d0, 3d0], mod(7*i, 60) + 1)
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 60
    swap = b(i)%at
    b(i)%at = vec(b(i)%at%y, swap%x)
    call push(b(i))
  end do
  total = vec(0, 0)
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 60
    total%x = total%x + b(b(i)%near)%force(2)
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 2, 60
    b(i)%at%x = b(i - 1)%at%x + 1
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  b%force(3) = b%at%y*2
  print *, b, total, swap

  ! The gaps between the elements of one component hold the others.
  work = b(1:3)
  do i = 1, 60
    do k = 1, 3
      work(k)%at%x = i + k
    end do
    numbers(i) = int(work(mod(i, 3) + 1)%at%x)
  end do
  do i = 1, 60
    k = modulo(b(i)%near, 3) + 1
    work(k)%near = work(k)%near + 1
    work(k)%at%y = work(k)%at%y + i
  end do
  print *, work, numbers

  allocate (f%u(60), f%v(60), tiles(2))
  ! CHECK: :[[@LINE+1]]: parallel
  f%u = numbers
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, f%n
    call f%double(i)
  end do
  call halve(f)
  do t = 1, 2
    tiles(t)%field = f
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, tiles(t)%n
      tiles(t)%u(i) = tiles(t)%field%v(i) + t
    end do
  end do
  do t = 1, 2
    k = 1
    do i = 2, 60
      tiles(t)%u(i) = tiles(k)%u(i - 1) + 1
    end do
    print *, tiles(t)%u
  end do
  do i = 1, 60
    numbers(i) = counted(i)
  end do
  print *, f%u, numbers
end program
