! Sweeps whose iterations depend on each other, up and down, with loops between them that leave the
! arrays divided in other ways. The second run lets the runtime place each.
! RUN: %verdicts
! RUN: %compare --regrouped
! RUN: %compare --regrouped --min-work=50
program pipelines
  implicit none
  integer, parameter :: l = 19, m = 70, n = 45
  integer(8), save :: cube(l, m, n), sheet(700, 90), plane(l, m)
  integer(8) :: local(60, 50)
  real(8), save :: heat(900, 120)
  integer :: i, j, k, step

  call fill(cube, size(cube))
  call fill(sheet, size(sheet))
  local = 3
  heat = 0
  heat(:700, :90) = sheet
  do step = 1, 5
    ! CHECK: pipelines.f90:[[@LINE+3]]: distributed
    ! CHECK: ranks: each rank takes a slice, and sends any edge on after each stage
    ! CHECK: ranks: 'plane': each rank overwrites its own part
    do k = 2, n
      call prepare(plane, cube, k)
      call lower(cube, plane, k)
    end do
    ! CHECK: pipelines.f90:[[@LINE+1]]: distributed
    do k = n - 1, 2, -1
      do j = m - 1, 2, -1
        do i = l - 1, 1, -1
          cube(i, j, k) = mod(cube(i + 1, j, k) + 3*cube(i, j + 1, k) + 5*cube(i, j, k + 1) + cube(i, j - 1, k) &
                              + cube(i, j, k - 1), 1009_8)
        end do
      end do
    end do
    cube(step, m - step, 9*step) = plane(3, m - step)
    call corners(sheet, 700, 90 - step/4)
    call corners(local, 60, 50)
    call columns(sheet, 700, 90)
    call relax(heat, 900 - step/3, 120)
    print *, sum(cube), sum(sheet), sum(local), sum(plane(2:, 2:))
  end do
contains
  subroutine prepare(plane, cube, k)
    integer(8) :: plane(l, m), cube(l, m, n)
    integer :: i, j, k
    do j = 2, m
      do i = 2, l
        plane(i, j) = mod(cube(i, j, k), 5_8)
      end do
    end do
  end subroutine

  subroutine lower(cube, plane, k)
    integer(8) :: cube(l, m, n), plane(l, m)
    integer :: i, j, k
    do j = 2, m
      do i = 2, l
        cube(i, j, k) = mod(plane(i, j)*cube(i - 1, j, k) + cube(i, j - 1, k) + 2*cube(i, j, k - 1), 1013_8)
      end do
    end do
  end subroutine
end program

! The corners need a skew.
subroutine corners(a, m, n)
  integer(8) :: a(m, n)
  ! CHECK: pipelines.f90:[[@LINE+1]]: distributed
  do j = 2, n - 1
    do i = 2, m - 1
      if (a(i, j) /= 7) a(i, j) = mod(a(i + 1, j - 1) + 2*a(i - 1, j) + 3*a(i - 1, j + 1) + a(i, j), 997_8)
    end do
  end do
end subroutine

! Ranks may take rows of their own, or follow each other along them.
subroutine columns(a, m, n)
  integer(8) :: a(m, n)
  ! CHECK: pipelines.f90:[[@LINE+1]]: distributed
  do j = 2, n
    do i = 1, m
      a(i, j) = mod(a(i, j) + 5*a(i, j - 1), 991_8)
    end do
  end do
end subroutine

! Each tile's terms come to rank 0, and are added as on one rank.
subroutine relax(a, m, n)
  real(8) :: a(900, n), change, total, most
  total = 0
  most = 0
  ! CHECK: pipelines.f90:[[@LINE+2]]: distributed
  ! CHECK: ranks: 'total': every rank sends its terms
  do j = 2, n - 1
    do i = 2, m - 1
      change = (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))/4 - a(i, j)
      a(i, j) = a(i, j) + 1.5d0*change
      total = total + change**2
      most = max(most, abs(change))
    end do
  end do
  print '(es16.8, es25.16)', total, most
  print '(a, z17)', 'bits', total
end subroutine

subroutine fill(a, n)
  integer(8) :: a(n)
  do i = 1, n
    a(i) = mod(i*7 + i/13, 23)
  end do
end subroutine
