! The user's own constructs stay as they are, and the loops between them run in parallel.
! RUN: %verdicts -fopenmp
! RUN: %compare -fopenmp
! RUN: %compare
module state
  integer :: own = 3
  !$omp threadprivate(own)
contains
  subroutine orphan(total, i)
    integer :: total, i
    !$omp critical (sums)
    total = total + i
    !$omp end critical (sums)
  end subroutine

  subroutine fill(row, n, seed)
    integer :: n, row(n), seed, k
    do k = 1, n
      row(k) = k*seed
    end do
  end subroutine

  ! The region changes n, and the shape of m stays as it was.
  subroutine shrink(m, n)
    integer :: n, m(n, n), j
    !$omp parallel shared(n)
    !$omp single
    n = n - 1
    !$omp end single nowait
    !$omp end parallel
    do j = 1, n
      m(1, j) = m(2, j) - j
    end do
  end subroutine
end module

program regions
  use state
  !$ use omp_lib
  integer, parameter :: n = 200
  integer :: a(n), m(n, n), i, total, shift, step

  total = 0
  shift = 1
  !$omp parallel do reduction(+:total) &
  !$omp& lastprivate(shift) schedule(dynamic, 4)
  do i = 1, n
    shift = mod(i, 7)
    a(i) = shift
    total = total + shift
    call fill(m(:, i), n, i)
  end do
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    a(i) = a(i) + total + shift
  end do
  !$omp parallel sections
  left = 4
  !$omp section
  last = 9
  !$omp end parallel sections
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    a(i) = a(i) + left*last
  end do
  own = 5
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, n
    a(i) = a(i) + own
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, n
    call orphan(total, i)
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, n
    !$ a(i) = a(i) + omp_get_thread_num()
    a(i) = a(i) + 1
  end do
  step = 0
  !$ step = 1
  ! CHECK: :[[@LINE+1]]: {{sequential|.*test}}
  do i = 2, n
    a(i) = mod(3*a(i - step) + i, 1009)
  end do
  step = n
  call shrink(m, step)
  print *, total, a, m(1, :)
end program
