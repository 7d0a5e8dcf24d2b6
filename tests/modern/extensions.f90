! A binding with one target, which uses components that the object's declared type lacks.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
module fields
  implicit none
  type, abstract :: field
    integer :: level = 1
  contains
    procedure(sample), deferred :: at, hidden
    procedure(change), deferred :: set, count
  end type
  abstract interface
    integer function sample(self, i)
      import
      class(field), intent(in) :: self
      integer, intent(in) :: i
    end function
    subroutine change(self, i)
      import
      class(field), intent(inout) :: self
      integer, intent(in) :: i
    end subroutine
  end interface
contains
  ! The extension's module is compiled after this one.
  subroutine early(f, a)
    class(field), intent(in) :: f
    integer :: a(40), i
    ! CHECK: :[[@LINE+1]]: sequential
    do i = 1, 40
      a(i) = a(i) + f%at(i)
    end do
  end subroutine
end module

module tables
  use fields
  implicit none
  type, extends(field) :: table
    integer :: scale = 3, uses = 0
    integer, allocatable :: values(:, :)
    integer, private :: secret = 7
  contains
    procedure :: at, hidden, set, count
  end type
contains
  integer function at(self, i)
    class(table), intent(in) :: self
    integer, intent(in) :: i
    at = self%level + self%scale*sum(self%values(:, i))
  end function
  integer function hidden(self, i)
    class(table), intent(in) :: self
    integer, intent(in) :: i
    hidden = self%secret*i
  end function
  subroutine set(self, i)
    class(table), intent(inout) :: self
    integer, intent(in) :: i
    self%values(:, i) = i*i
  end subroutine
  subroutine count(self, i)
    class(table), intent(inout) :: self
    integer, intent(in) :: i
    self%uses = mod(self%uses*3 + i, 101)
  end subroutine
  subroutine inside(f, a)
    class(field), intent(in) :: f
    integer :: a(40), i
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, 40
      a(i) = a(i) + f%at(41 - i)
    end do
  end subroutine
end module

program extensions
  use tables
  implicit none
  type holder
    class(field), allocatable :: it
  end type
  class(field), allocatable :: f
  type(holder) :: h(2)
  type(table) :: t
  integer :: a(40), i, k
  allocate (t%values(0:2, 40), source=1)
  allocate (f, source=t)
  allocate (h(2)%it, source=t)
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 40
    call f%set(i)
    a(i) = f%at(i)
  end do
  k = 2
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 40
    a(i) = a(i) + h(k)%it%at(i) + f%at(1)
  end do
  print *, a
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 2, 40
    call f%set(i)
    a(i) = f%at(i - 1)
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, 40
    call f%count(i)
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, 40
    a(i) = a(i) + f%hidden(i)
  end do
  call early(f, a)
  call inside(f, a)
  select type (f)
  type is (table)
    print *, a, f%uses, f%values
  end select
end program
