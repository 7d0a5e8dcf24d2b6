! Fortran's storage, locks and routines, and its input and output from every rank.
! RUN: %compare -fopenmp
module kept
  implicit none
  integer :: table(5) = [2, 3, 5, 7, 11]
  real(8), allocatable :: field(:, :), own(:)
  !$omp threadprivate(own)
  type :: cell
    integer, allocatable :: values(:)
  end type
end module

program fortran
  use omp_lib
  use kept
  implicit none
  integer, parameter :: n = 400
  integer :: i, j, unit, status, total, counts(n), chunk, me
  integer(omp_sched_kind) :: kind
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nested
  complex(8) :: spin
  real(8) :: row(n), offset
  character(16) :: name
  type(cell) :: cells(6)
  common /block/ counts
  namelist /pair/ me, offset

  allocate (field(n, n))
  offset = command_argument_count()
  own = [1d0, 2d0]
  total = 0
  spin = 0
  call omp_init_lock(lock)
  call omp_init_nest_lock(nested)
  call omp_set_num_threads(3)
  call omp_set_schedule(omp_sched_dynamic, 9)
  open (newunit=unit, status='scratch', access='direct', recl=8*n)
  !$omp parallel copyin(own) private(name, row, status, i) reduction(+:spin)
  !$omp workshare
  field = own(2)
  counts = 1
  !$omp end workshare
  !$omp do schedule(runtime)
  do j = 1, n
    field(:, j) = field(:, j)*j + table(mod(j, 5) + 1)
    spin = spin + cmplx(j, 1, 8)
    call omp_set_nest_lock(nested)
    call omp_set_lock(lock)
    total = total + omp_test_nest_lock(nested)
    call omp_unset_lock(lock)
    call omp_unset_nest_lock(nested)
    call omp_unset_nest_lock(nested)
    !$omp atomic
    counts(mod(j*j, n) + 1) = counts(mod(j*j, n) + 1) + j
  end do
  !$omp do schedule(static, 1)
  do j = 1, 6
    cells(j)%values = pack(counts, counts > 100*j)
    write (unit, rec=j) field(:, n + 1 - j)
  end do
  !$omp do ordered schedule(static, 1)
  do j = 1, 6
    read (unit, rec=7 - j) row
    write (name, '(a, i0)') 'row ', j
    read (unit, rec=99, iostat=status) i
    !$omp ordered
    print *, trim(name), sum(row), sum(cells(7 - j)%values), status /= 0
    call get_command_argument(1, name)
    write (*, '(a)', advance='no') name
    !$omp end ordered
  end do
  !$omp end parallel
  close (unit)
  call omp_destroy_nest_lock(nested)
  call omp_get_schedule(kind, chunk)
  print *, total, spin, kind, chunk, omp_get_max_threads(), sum(field)
  call apply(shifted, field(n, :))
  print *, sum(field)
  !$omp parallel
  if (omp_get_thread_num() == 1) then
    me = 1
    write (*, nml=pair)
    stop 4
  end if
  !$omp end parallel
contains
  real(8) function shifted(x)
    real(8), intent(in) :: x
    shifted = x + offset + j*0
  end function
  subroutine apply(f, values)
    real(8), external :: f
    real(8) :: values(n)
    integer :: k
    !$omp parallel do
    do k = 1, n
      values(k) = f(values(k))
    end do
  end subroutine
end program
