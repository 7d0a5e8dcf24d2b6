! Lines go through their recurrences and callees side by side.
! RUN: %verdicts -fallow-argument-mismatch
! RUN: %compare -fallow-argument-mismatch -O3 -march=native
! RUN: %compare -fallow-argument-mismatch --target=mpi
program lines
  integer :: counts(5) = [1, 4, 7, 8, 37]
  do i = 1, size(counts)
    call blocks(6, counts(i))
    call waves(8, counts(i))
    call carried(5, counts(i))
  end do
end

subroutine eliminate(pivot, row, n)
  real(8) :: pivot(2, 2), row(n)
  factor = pivot(2, 1)/(pivot(1, 1) + 2)
  do i = 1, n
    row(i) = row(i) - factor*pivot(i, 2)
  end do
end

subroutine blocks(n, m)
  real(8) :: a(2, 0:n, m, 3), b(m, 0:n, 3), work, last
  common /space/ work(2, 2, 0:20), last
  call fill(a, size(a))
  call fill(b, size(b))
  call fill(work, size(work))

  ! The work array keeps its first values in one part, and its last values everywhere.
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'j' at line [[@LINE+2]] runs in 4 lanes, through 'eliminate'
  do k = 1, 3
    do j = m, 1, -1
      do i = 1, n
        last = b(j, i, k)
        work(:, 1, i) = a(:, i, j, k)*last
        work(:, 2, i) = work(:, 2, i - 1) + a(:, i - 1, j, k)
        call eliminate(work(1, 1, i), a(1, i, j, k), 2)
        b(j, i, k) = b(j, i - 1, k)/2 + a(2, i, j, k)
      end do
    end do
  end do
  call show(a, size(a))
  call show(b, size(b))
  call show(work, size(work) + 1)
end

subroutine turn(z, n)
  complex(8) :: z(n), copy(n)
  complex(8), parameter :: roots(2) = [(0.6d0, 0.8d0), (0d0, -1d0)]
  copy = z
  do i = 1, n/2
    z(2*i - 1) = copy(i) + copy(i + n/2)
    z(2*i) = conjg(copy(i) - copy(i + n/2))*roots(mod(i, 2) + 1)
  end do
end

subroutine waves(n, m)
  complex(8) :: z(n, m)
  call fill(z, 2*size(z))
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'j' at line [[@LINE+1]] runs in 4 lanes, through 'turn'
  do j = 1, m
    call turn(z(1, j), n)
    call turn(z(1, j), n)
  end do
  call show(z, 2*size(z))
end

subroutine smooth(x, n)
  real(8) :: x(n)
  do i = 2, n
    x(i) = (x(i) + x(i - 1))/2
  end do
end

subroutine plane(a, n, m)
  real(8) :: a(n, m)
  do j = 1, m
    call smooth(a(1, j), n)
  end do
end

subroutine sized(x, n)
  real(8) :: x(n), copy(n)
  copy = x
  call smooth(copy, n)
  x = x + copy
end

subroutine carried(n, m)
  real(8) :: a(n, m, 3), top, found
  call fill(a, size(a))

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'j' at line [[@LINE-17]] runs in 4 lanes, through 'smooth'
  do k = 1, 3
    call plane(a(1, 1, k), n, m)
  end do

  top = 0
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'j' at line [[@LINE+1]] runs in 4 lanes, through 'sized', 'smooth'
  do j = 1, m
    call sized(a(1, j, 1), n)
    top = max(top, a(n, j, 1))
  end do

  ! Lines that need each other get no lanes.
  ! CHECK: :[[@LINE+3]]: parallelized
  ! CHECK-NOT: 'j' at line {{.*}} lanes
  ! CHECK: :[[@LINE+2]]: sequential
  do k = 1, 3
    do j = 2, m
      a(n, j, k) = a(n, j - 1, k)
      call smooth(a(1, j, k), n)
    end do
  end do

  ! Whether they do is tested where the lanes start.
  do lag = 0, 1
    ! CHECK: :[[@LINE+2]]: parallelized
    ! CHECK-NEXT: 'j' at line [[@LINE+2]] runs in 4 lanes
    do k = 1, 3
      do j = 2, m
        a(1, j, k) = a(n, j - lag, k)
        call smooth(a(1, j, k), n)
      end do
    end do
  end do

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'j' at line [[@LINE+1]] cannot run in lanes: it has 'copy', whose size may differ
  do j = 1, m
    call sized(a(1, j, 2), mod(j, n) + 1)
  end do

  found = 0
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'j' at line [[@LINE+1]] cannot run in lanes: it has 'found', which only some iterations set
  do j = 1, m
    call smooth(a(1, j, 3), n)
    if (a(n, j, 3) > 0.6) found = a(2, j, 3)
  end do
  call show(a, size(a))
  print *, top, found
end

include "../nests/Inputs/arrays.f90"
