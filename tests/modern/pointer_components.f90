! Calls through procedure pointers that are components.
! RUN: %verdicts
! RUN: %compare
module models
  implicit none
  type model
    integer :: scale = 2, calls = 0
    integer, allocatable :: weights(:)
    procedure(plain), pointer, nopass :: rule => null()
    procedure(weighed), pointer :: method => null()
  end type
  integer :: history = 0
contains
  integer function plain(i)
    integer, intent(in) :: i
    plain = i*i
  end function

  integer function remembering(i)
    integer, intent(in) :: i
    history = mod(3*history + i, 101)
    remembering = history
  end function

  integer function weighed(self, i)
    class(model) :: self
    integer, intent(in) :: i
    weighed = self%scale*self%weights(i)
  end function

  integer function counted(self, i)
    class(model) :: self
    integer, intent(in) :: i
    self%calls = mod(5*self%calls + i, 103)
    counted = self%calls
  end function

  integer function through(m, i)
    type(model) :: m
    integer, intent(in) :: i
    through = m%rule(i) + m%scale
  end function
end module

program main
  use models
  implicit none
  type(model) :: m, many(2)
  integer :: a(200), i, pass
  a = 0
  m%weights = [(mod(i*7, 13), i = 1, 200)]
  m%rule => plain
  m%method => weighed
  many(1)%rule => plain
  many(2)%rule => remembering
  do pass = 1, 2
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do i = 1, 200
      a(i) = a(i) + m%rule(i)
    end do
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do i = 1, 200
      a(i) = a(i) + m%method(i)
    end do
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do i = 1, 200
      a(i) = a(i) - 2*through(m, i)
    end do
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do i = 1, 200
      a(i) = a(i) + many(pass)%rule(i)
    end do
    ! CHECK-DAG: :[[@LINE+1]]: sequential
    do i = 1, 200
      a(i) = a(i) + many(1 + mod(i, 2))%rule(i)
    end do
    ! CHECK-DAG: :[[@LINE+1]]: sequential
    do i = 1, 200
      a(i) = a(i) + m%rule(i)
      if (i == 100) m%rule => remembering
    end do
    m%method => counted
    print *, a, history, m%calls
  end do
end program
