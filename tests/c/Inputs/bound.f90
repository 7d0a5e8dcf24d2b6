module field
  use iso_c_binding
  implicit none
  integer(c_int), bind(c) :: cells, ticks
  real(c_double), bind(c, name='Heat') :: t(1000)
  real(c_double), bind(c) :: work(4)
  interface
    real(c_double) function warmer(i) bind(c)
      import
      integer(c_int), value :: i
    end function
    subroutine tick() bind(c)
    end subroutine
  end interface
contains
  real(c_double) function heat_at(i) bind(c)
    integer(c_int), value :: i
    heat_at = t(i)
  end function

  subroutine fill_work(i) bind(c)
    integer(c_int), value :: i
    work = i
  end subroutine

  subroutine from_fortran() bind(c)
    integer :: i
    real(8) :: y(1000)
    ! FORTRAN-DAG: bound.f90:[[@LINE+1]]: parallelized
    do i = 1, cells
      t(i) = t(i) + i
    end do
    ! FORTRAN-DAG: bound.f90:[[@LINE+1]]: parallelized
    do i = 1, cells
      y(i) = warmer(i - 1) + t(i)
    end do
    ! FORTRAN-DAG: bound.f90:[[@LINE+1]]: sequential
    do i = 2, cells
      t(i) = warmer(i - 2)/2
    end do
    ! FORTRAN-DAG: bound.f90:[[@LINE+1]]: sequential
    do i = 1, cells
      t(i) = t(i) + y(i)*ticks
      call tick()
    end do
    ! Only C reads the last values.
    ! FORTRAN-DAG: bound.f90:[[@LINE+1]]: parallelized
    do i = 1, cells
      work = t(i) + [1, 2, 3, 4]
      t(i) = work(2) + work(4)
    end do
  end subroutine
end module
