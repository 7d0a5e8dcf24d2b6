! Array statements that come to several loops, with temporary arrays between them.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
program temporaries
  implicit none
  call run(40)
  call run(1)
  call run(0)
contains
  subroutine run(n)
    integer, intent(in) :: n
    integer :: a(n), b(n), order(n), m(n, n), layers(n, n, 3), i, j
    integer, allocatable :: c(:)
    real(8), target :: x(0:n)
    real(8) :: u(0:n + 1, 0:n + 1)
    real(8), pointer :: p(:), q(:)
    a = [(mod(i*i, 17) + 1, i = 1, n)]
    order = [(mod(7*i, n) + 1, i = 1, n)]
    b = 3
    m = spread(a, 2, n)
    ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
    a(2:n) = a(1:n - 1) + b(2:n)
    ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
    a = cshift(a, 1)
    ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
    a = a(order)
    ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
    if (n > 1) m = transpose(m) + 2*m
    ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
    b = b + a*100/max(sum(a), 1)
    c = a
    ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
    c = c(n:1:-1)
    c = c(2:) + 1
    ! CHECK: :[[@LINE+1]]: parallel
    do j = 1, n
      m(2:j, j) = m(:j - 1, j)
    end do
    ! CHECK: :[[@LINE+1]]: sequential
    do j = 2, n
      m(:, j) = cshift(m(:, j), 1) + m(:, j - 1)
    end do
    print *, a, b, c, m

    u = 0
    u(0, :) = 64
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 1, 3
      layers(:, :, i) = m*i
      layers(:, :, i) = transpose(layers(:, :, i))
    end do
    print *, layers
    do i = 1, 3
      ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
      u(1:n, 1:n) = (u(:n - 1, 1:n) + u(2:, 1:n) + u(1:n, :n - 1) + u(1:n, 2:))/4
    end do
    x = [(i, i = 0, n)]
    p => x(1:)
    q => x(:n - 1)
    ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
    p = 2*q
    print *, u, x

    ! CHECK-COUNT-3: :[[@LINE+1]]: parallel
    where (a(2:) > 7) a(:n - 1) = a(2:) - 1
    ! CHECK-COUNT-9: :[[@LINE+1]]: parallel
    where (a > 8)
      a = cshift(a, 2)
      where (b > 4)
        b = b + sum(a)
      elsewhere
        b = -1
      end where
    elsewhere(cshift(a, 1) > 5)
      b = b(n:1:-1)
    elsewhere
      a = 0
    end where
    print *, a, b

    ! CHECK: :[[@LINE+1]]: parallel
    forall (i=2:n) a(i) = a(i - 1) + i
    ! CHECK: :[[@LINE+1]]: parallel
    forall (i=n:1:-2, j=1:n, m(j, i) > 9) m(i, j) = m(j, i) - i
    ! CHECK: :[[@LINE+1]]: parallel
    forall (j=2:n, a(j) > 5)
      a(j - 1) = 1
      m(:, j) = m(n:1:-1, j - 1) + a(j)
      b(j) = m(1, j - 1)
    end forall
    print *, a, b, m
    ! These change their own subscripts, or have no temporary of one shape.
    ! CHECK-NOT: :[[@LINE+2]]: parallel
    ! CHECK-NOT: :[[@LINE+2]]: parallel
    order(order) = order(n:1:-1)
    forall (j=2:n) m(:j, j) = m(:j, j - 1)
    print *, order, m
    ! CHECK: :[[@LINE+1]]: parallel
    do j = 1, n
      block
        integer :: work(j, 2)
        work = spread(m(:j, j), 2, 2)
        b(j) = sum(work) + size(work)
      end block
    end do
    i = n
    block
      integer :: work(i, i)
      i = 1
      ! CHECK: :[[@LINE+1]]: parallel
      work = m + size(work, 2)
      print *, b, work
    end block
  end subroutine
end program
