subroutine from_fortran()
  use iso_c_binding
  implicit none
  interface
    real(c_double) function weigh(x, k) bind(c, name='WeighOne')
      import
      real(c_double) :: x
      integer(c_int), value :: k
    end function
  end interface
  integer :: rows, calls, j, k, marks(40)
  real(8) :: a(8, 100), w(8), y(100)
  common /grid/ rows, calls
  rows = 8
  calls = 0
  a = 1
  ! FORTRAN-DAG: mixed.f90:[[@LINE+1]]: parallelized
  do j = 1, 100
    call scale_column(a, j, 8)
  end do
  ! FORTRAN-DAG: mixed.f90:[[@LINE+1]]: parallelized
  do j = 1, 100
    call ramp(w, j + 1)
    y(j) = w(3) + weigh(w(8)*2, j)
  end do
  ! FORTRAN-DAG: mixed.f90:[[@LINE+1]]: sequential
  do j = 2, 100
    call add_previous(y(j))
  end do
  ! FORTRAN-DAG: mixed.f90:[[@LINE+1]]: sequential
  do j = 1, 100
    y(j) = y(j) + calls
    call count_call()
  end do
  ! FORTRAN-DAG: mixed.f90:[[@LINE+1]]: split
  do j = 1, 40
    k = j
    call lower(k, j)
    marks(k) = j
  end do
  call keep(y)
  ! C reaches y by the address that it has kept.
  do j = 2, 100
    call copy_kept(y(j), j - 2)
  end do
  print *, a(:, 50), y(1), y(50), y(100), calls, marks(1)
  flush (6)
end subroutine

subroutine axpy(n, x, y)
  integer :: n, i
  real(8) :: x(n), y(n)
  do i = 1, n
    y(i) = y(i) + 2*x(i)
  end do
end subroutine

real(c_double) function cube(x) bind(c)
  use iso_c_binding
  real(c_double), value :: x
  x = x*x*x
  cube = x
end function

subroutine bump()
  common /grid/ irows, icalls
  icalls = mod(3*icalls + 1, 1000)
end subroutine
