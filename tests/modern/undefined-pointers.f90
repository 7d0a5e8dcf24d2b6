! A loop may name a pointer that is undefined, if it never follows it.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -O0
! RUN: %compare --min-work=50
module types
  type grid
    integer :: n
    real(8) :: scale
    real(8), allocatable :: u(:)
    type(grid), pointer :: next
  end type
  type model
    type(grid), pointer :: fine
    class(grid), pointer :: coarse
    type(grid), pointer :: levels(:)
    integer, pointer :: count
    integer, pointer :: sizes(:)
  end type
contains
  subroutine sweep(m, a, n, used)
    type(model) :: m
    real(8) :: a(100, 100)
    logical :: used(100)
    ! CHECK: :[[@LINE+1]]: parallelized
    do i = 1, 100
      a(i, 1) = a(i, 1) + 1
      if (used(i)) a(i, 1) = m%fine%next%u(i)
    end do
    ! CHECK: :[[@LINE+1]]: parallelized
    do i = 1, 100
      if (used(i)) a(i, 2) = m%coarse%u(i)
    end do
    ! CHECK: :[[@LINE+1]]: parallelized
    do i = 1, 100
      if (used(i)) a(i, 3) = m%levels(1)%u(i)
    end do
    ! CHECK: :[[@LINE+1]]: parallelized
    do i = 1, 100
      if (used(i)) m%count = m%count + 1
    end do
    ! CHECK: :[[@LINE+1]]: parallelized
    do j = 1, n
      do i = 1, m%fine%n
        a(i, j) = a(i, j)*m%fine%scale
      end do
    end do
    ! CHECK: :[[@LINE+1]]: parallelized
    do j = 1, n
      do i = 1, m%sizes(1)
        a(i, j) = a(i, j) + 1
      end do
    end do
  end
end

program pointers
  use types
  use iso_c_binding
  type(model) :: m
  type(grid), target :: own, other(2)
  type(grid), pointer :: wild
  real(8) :: a(100, 100)
  logical :: used(100)
  a = 1
  used = command_argument_count() > 0
  call c_f_pointer(transfer(4096_8, c_null_ptr), m%count)
  call c_f_pointer(transfer(4096_8, c_null_ptr), m%sizes, [3])
  call c_f_pointer(transfer(4096_8, c_null_ptr), m%levels, [3])
  call c_f_pointer(transfer(4096_8, c_null_ptr), wild)
  m%fine => wild
  m%coarse => wild
  call sweep(m, a, command_argument_count(), used)
  own%next => wild
  m%fine => own
  call sweep(m, a, command_argument_count(), used)
  print *, sum(a)

  allocate (m%count, m%sizes(1))
  own = grid(90, 2, [(i, i = 1, 100)], other(1))
  other(1) = own
  m%count = 0
  m%sizes = 80
  m%levels => other
  m%coarse => own
  used(::2) = .true.
  call sweep(m, a, 100, used)
  print *, sum(a), m%count
end
