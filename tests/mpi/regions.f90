! Each kind of region, with sequential code between the loops that reads and writes what they left.
! RUN: %verdicts
! RUN: %compare --regrouped
module grid
  integer, parameter :: n = 1031, m = 37
  real(8), allocatable :: field(:, :)
  real(8) :: table(n)
end module

program regions
  use grid
  implicit none
  real(8) :: a(n, m), b(n, m), c(m, n), work(n), total, top
  real(4) :: single
  integer :: index(n*m), counts(0:9), i, j, step, last, where
  integer(1) :: bytes(n*m)
  complex(8) :: scale
  common /both/ a, b

  allocate (field(n, m))
  table = [(mod(i*i, 13), i=1, n)]
  scale = (2, 1)
  ! CHECK: regions.f90:[[@LINE+2]]: distributed
  ! CHECK: ranks: 'a': each rank overwrites its own part
  do j = 1, m
    do i = 1, n
      a(i, j) = mod(i*7 + j*3, 17)
      field(i, j) = i - j
    end do
  end do
  b = 1
  do step = 1, 4
    ! CHECK: regions.f90:[[@LINE+2]]: distributed
    ! CHECK: ranks: 'a': each rank receives what it lacks of its own part, with a halo of 2
    do j = 2, m - 1
      do i = 2, n - 1
        b(i, j) = a(i - 1, j) + a(i + 1, j) - a(i, j - 1) - a(i, j + 1) + real(scale)
      end do
    end do
    b(step*200, step*9) = a(step, m - step) + 1
    do j = m, 1, -2
      b(1, j) = b(n - 1, j)
    end do
    do i = 1, n
      do j = 1, m
        c(j, i) = mod(b(i, j), 101.0d0)
      end do
    end do
    do j = 1, m
      do i = 1, n
        if (c(j, i) > 0) a(i, j) = c(j, i)
      end do
      call add_column(j)
    end do
    table(step) = -step
  end do
  call show(a, n*m)
  call show(field, n*m)

  ! CHECK: regions.f90:[[@LINE+2]]: distributed
  ! CHECK: ranks: 'work': the last rank leaves its final value
  do j = 1, m
    do i = 1, n
      work(i) = a(i, j) + j
    end do
    do i = 1, n
      b(i, j) = work(n + 1 - i)
    end do
    last = 3*j
  end do
  print *, last, j, work(1), work(n)

  total = 1
  single = 0
  top = -1
  counts = 0
  do j = 1, m
    do i = 1, n
      total = total + b(i, j)/7
      counts(modulo(i + int(b(i, j)), 10)) = counts(modulo(i + int(b(i, j)), 10)) + 1
    end do
    single = single + real(b(5, j))/3
    if (b(9, j) > top) then
      top = b(9, j)
      where = j
    end if
  end do
  print *, 'bits', total
  print *, nint(total), single, top, where, counts

  do step = 1, 2
    do i = 1, n*m
      index(i) = mod(i*(step*2 + 5), n*m) + 1
    end do
    call scatter(bytes, a, index, n*m)
    call scatter(bytes, b, index, n*m)
    print *, sum(int(bytes(1::3))), bytes(1:9)
  end do
end program

subroutine add_column(j)
  use grid
  do i = 1, n
    field(i, j) = field(i, j) + table(i)
  end do
end subroutine

subroutine scatter(bytes, values, index, count)
  integer :: count, index(count)
  integer(1) :: bytes(count)
  real(8) :: values(count)
  ! CHECK: regions.f90:[[@LINE+2]]: distributed
  ! CHECK: ranks: 'bytes': {{.*}} rank 0 merges the changes
  do i = 1, count
    bytes(index(i)) = int(modulo(values(index(count + 1 - i)), 100.0d0), 1)
  end do
end subroutine

subroutine show(values, count)
  integer :: count
  real(8) :: values(count)
  integer(8) :: hash
  hash = 0
  do i = 1, count
    hash = modulo(hash*131 + nint(values(i), 8), 1000000007_8)
  end do
  print *, hash
end subroutine
