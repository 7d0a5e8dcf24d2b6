! Bindings of polymorphic objects, SELECT TYPE and submodules.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
module shapes
  implicit none
  type :: body
    integer :: size = 3
    integer, allocatable :: marks(:)
  contains
    procedure :: scaled, area, paint
    procedure, pass(self) :: mark
  end type
  type, extends(body) :: ring
    integer :: hole = 1
    integer, allocatable :: rim(:)
  contains
    procedure :: area => ring_area
  end type
  integer, private :: offset = 5
  interface
    module integer function scaled(self, i)
      class(body), intent(in) :: self
      integer, intent(in) :: i
    end function
    module subroutine paint(self)
      class(body), intent(inout) :: self
    end subroutine
  end interface
contains
  integer function area(self, i)
    class(body), intent(in) :: self
    integer, intent(in) :: i
    area = self%size*i
  end function
  integer function ring_area(self, i)
    class(ring), intent(in) :: self
    integer, intent(in) :: i
    ring_area = (self%size - self%hole)*i
  end function
  subroutine mark(i, self)
    integer, intent(in) :: i
    class(body), intent(inout) :: self
    self%marks(i) = self%marks(i) + self%scaled(i)
  end subroutine
end module

submodule(shapes) shapes_code
  implicit none
  integer :: coats = 2
contains
  module procedure scaled
    scaled = self%size*i
  end procedure
  integer function shade(i)
    integer, intent(in) :: i
    shade = coats*i
  end function
  module subroutine paint(self)
    class(body), intent(inout) :: self
    integer :: i
    coats = coats + 1
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, size(self%marks)
      self%marks(i) = self%scaled(i) + shade(i)
    end do
    select type (self)
    type is (ring)
      ! CHECK: :[[@LINE+1]]: parallel
      do i = 1, size(self%rim)
        self%rim(i) = self%marks(i) + self%area(i)
      end do
    class default
      ! CHECK: :[[@LINE+1]]: parallel
      self%marks = -self%marks
    end select
  end subroutine
end submodule

program objects
  use shapes
  implicit none
  integer, parameter :: n = 40
  class(body), allocatable :: thing
  integer :: a(n), i, round
  do round = 1, 2
    if (round == 1) allocate (thing)
    if (round == 2) allocate (thing, source=ring(rim=[(0, i = 1, n)]))
    allocate (thing%marks(n))
    call thing%paint()
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, n
      a(i) = thing%scaled(i)
      call thing%mark(i)
    end do
    print *, a, thing%marks
    ! CHECK: :[[@LINE+1]]: sequential
    do i = 1, n
      a(i) = thing%area(i)
    end do
    select type (it => thing)
    class is (ring)
      ! CHECK: :[[@LINE+1]]: parallel
      do i = 1, n
        it%rim(i) = it%rim(i) + it%hole*a(i)
      end do
      do i = 2, n
        it%marks(i) = thing%marks(i - 1) + 1
      end do
      print *, it%rim
    end select
    select type (thing)
    type is (ring)
      ! CHECK: :[[@LINE+1]]: parallel
      thing%rim = thing%rim + thing%marks
      print *, thing%rim
    end select
    print *, a, thing%marks
    deallocate (thing)
  end do
end program
