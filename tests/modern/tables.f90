! Loops that choose among structures with allocatable or pointer components.
! RUN: %verdicts
! RUN: %compare
module tiles
  implicit none
  type cell
    real(8) :: mass
    integer :: kind
  end type
  type base
    character(5) :: name = 'tile'
    integer :: n
  end type
  type, extends(base) :: tile
    real(8), allocatable :: u(:), v(:), grid(:, :)
    logical(1) :: isLive
    character(:), allocatable :: label
    type(cell), allocatable :: cells(:)
    integer(2), allocatable :: marks(:)
    real(8) :: total, fixed(3)
  end type
  type window
    real(8), pointer :: p(:) => null()
  end type
  type mesh
    type(tile), allocatable :: parts(:)
  end type
contains
  subroutine smooth(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 2, n - 1
      y(i) = x(i - 1) + x(i + 1) - y(i - 1)/2
    end do
  end subroutine

  subroutine advance(one)
    type(tile) :: one
    integer :: i
    do i = 2, one%n
      one%u(i) = one%u(i - 1)/4 + one%v(i)
    end do
    one%total = one%u(one%n)
  end subroutine

  subroutine renew(one)
    type(tile) :: one
    one%u = one%v + 1
  end subroutine

  subroutine sweep(t, x)
    type(tile) :: t(:)
    real(8) :: x(*)
    integer :: k
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do k = 1, size(t)
      t(k)%u(1) = t(k)%u(1) + x(1)
    end do
  end subroutine

  subroutine bump(w)
    type(window) :: w(:)
    integer :: k, i
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do k = 1, size(w)
      do i = 2, size(w(k)%p)
        w(k)%p(i) = w(k)%p(i - 1)/2 + k
      end do
    end do
  end subroutine

  subroutine show(t)
    type(tile) :: t(:)
    integer :: k
    do k = 1, size(t)
      if (allocated(t(k)%u)) print *, lbound(t(k)%u), t(k)%u, t(k)%v, t(k)%total, t(k)%fixed
      if (allocated(t(k)%grid)) print *, t(k)%grid, t(k)%cells, t(k)%marks
    end do
  end subroutine
end module

program main
  use tiles
  implicit none
  integer, parameter :: count = 40
  type(tile), allocatable :: t(:)
  type(tile) :: few(0:8, 2)
  type(window) :: w(count)
  type(mesh) :: m
  real(8), target :: pool(10*count + 10)
  real(8) :: s
  integer :: i, j, k, pass, owner(count)

  allocate (t(count))
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do k = 1, count
    t(k)%n = 5 + mod(k, 7)
    allocate (t(k)%u(t(k)%n), t(k)%v(t(k)%n), t(k)%grid(-1:2, k:k + 2), t(k)%cells(0:3), t(k)%marks(3))
    owner(k) = 1 + mod(k*k, 5)
  end do
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = 1, count
    do i = 1, t(k)%n
      t(k)%u(i) = i + k
      t(k)%v(i) = i*k
    end do
    do j = k, k + 2
      t(k)%grid(:, j) = j + [1, 2, 3, 4]
    end do
    t(k)%cells%mass = k
    t(k)%cells(:)%kind = -k
    t(k)%marks = int(k, 2)
    t(k)%total = sum(t(k)%v)
    t(k)%fixed = k
  end do
  call show(t)
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = 1, count
    call smooth(t(k)%n, t(k)%u, t(k)%v)
  end do
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = count, 1, -3
    call advance(t(k))
  end do
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = 2, count
    t(k)%v(1) = t(k - 1)%u(t(k - 1)%n) + t(1)%u(2)
  end do
  s = 0
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = 1, count
    s = max(s, maxval(t(k)%u) + ubound(t(k)%grid, 2))
  end do
  print *, s
  call show(t)

  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do k = 2, count
    t(k)%u(1) = t(k - 1)%u(1) + 1
  end do
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do k = 1, count
    t(owner(k))%u(1) = t(owner(k))%u(1)/2 + k
  end do
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = 1, count
    j = owner(k)
    t(k)%u(2) = t(j)%v(2)
  end do
  do k = 1, count
    j = owner(k)
    t(j)%v(1) = t(j)%v(1) + k
  end do
  do k = 1, count
    j = owner(k)
    t(j)%total = t(j)%total + t(k)%n
  end do
  do k = 1, count
    j = k/count + 1
    t(j)%fixed(1) = k
    t(k)%u(3) = t(j)%fixed(1)
  end do
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do k = 2, count
    call smooth(5, t(k - 1)%v, t(k)%v)
  end do
  call show(t)

  ! The second pass must allocate one array anew, and the third meets one that is not allocated.
  do pass = 1, 3
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do k = 1, count
      t(k)%u = t(k)%v*2 + pass
    end do
    call show(t)
    t(7)%v = [(i, i = 1, 30)]
    if (pass == 2) deallocate (t(9)%u)
  end do

  do pass = 1, 2
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do k = 1, count
      call renew(t(k))
    end do
    call show(t)
    if (pass == 1) deallocate (t(11)%u)
  end do

  call sweep(t, [1d0])
  call sweep(t, t(5)%u)
  call sweep(t(1:count:2), t(2)%v)
  call show(t)

  allocate (m%parts(count), source=t)
  deallocate (m%parts(3)%u)
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = 1, count
    if (k /= 3) m%parts(k)%u(:) = m%parts(k)%u(:) - t(k)%total
  end do
  call show(m%parts)
  do k = 1, count
    if (allocated(m%parts(k)%u)) m%parts(k)%u(2) = k
  end do
  call show(m%parts)

  do j = 1, 2
    do k = 0, 8
      few(k, j) = t(k + 10*j)
    end do
  end do
  do j = 1, 2
    ! CHECK-DAG: :[[@LINE+1]]: parallel
    do k = 0, 8
      few(k, j)%u(2) = few(k, j)%v(3) + j
    end do
  end do
  call show(few(:, 1))
  call show(few(:, 2))

  ! The windows are apart, then overlap, then have gaps.
  do pass = 1, 3
    pool = 1
    do k = 1, count
      w(k)%p => pool(10*k - 9:10*k + merge(5, 0, pass == 2):merge(2, 1, pass == 3))
    end do
    call bump(w)
    print *, pool
  end do
end program
