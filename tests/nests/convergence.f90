! A chain runs through a convergence test where a sample of its rows rules the exit out.
! RUN: %verdicts
! RUN: %compare
! RUN: %sized -O2
! RUN: %S/../loops/Inputs/compare %t %s -ffp-contract=off
program convergence
  integer :: sizes(6) = [0, 1, 5, 23, 130, 610]
  do i = 1, size(sizes)
    n = sizes(i)
    call largest(n, 0.02d0)
    call largest(n, -1d0)
    call magnitudes(n)
    call counted(n)
    call lines(n)
    call refused(n)
    do k = -1, 1
      call scaled(n, 1d0*k)
    end do
  end do
end

! The residual is largest in a corner, where no sample looks.
subroutine start(u, n)
  real(8) :: u(0:n + 1, 0:n + 1)
  u = reshape([(mod(7*i, 11)/40d0, i=1, size(u))], shape(u))
  u(1, 1) = 3
end

subroutine largest(n, small)
  real(8) :: u(0:n + 1, 0:n + 1), v(n, n), change, small
  call start(u, n)
  do it = 1, 30
    ! CHECK: :[[@LINE+4]]: chained: the statements from here to line [[@LINE+16]]
    ! CHECK-DAG: a sample of its rows rules out the exit at line [[@LINE+11]]
    ! CHECK-DAG: 'v' is contracted

    change = 0
    do j = 1, n
      do i = 1, n
        v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) + 4*u(i, j))/8
        change = max(change, abs(v(i, j) - u(i, j)))
      end do
    end do
    print *, it, change
    if (change < small) then
      print *, 'converged'
      exit
    end if
    u(1:n, 1:n) = v
  end do
  print *, it, sum(int(u*1d9, 8))
end

subroutine magnitudes(n)
  real(8) :: u(0:n + 1, 0:n + 1), r(n, n), top(0:1)
  logical :: done
  call start(u, n)
  do it = 1, 30
    ! CHECK: :[[@LINE+2]]: chained
    ! CHECK: a sample of its rows rules out the exit
    r = (u(0:n - 1, 1:n) + u(2:n + 1, 1:n) + u(1:n, 0:n - 1) + u(1:n, 2:n + 1))/4 - u(1:n, 1:n)
    top(mod(it, 2)) = maxval(abs(r))
    done = 0.05d0 >= 2*top(mod(it, 2)) .and. it > 2
    if (done) exit
    u(1:n, 1:n) = u(1:n, 1:n) + r/2
  end do
  print *, it, top(mod(it, 2)), sum(int(u*1d9, 8))
end

subroutine counted(n)
  integer :: a(n, 0:n + 1), b(n, n), changed
  a = reshape([(mod(7*i, 11), i=1, size(a))], shape(a))
  do
    ! CHECK: :[[@LINE+2]]: chained
    ! CHECK: a sample of its rows rules out the exit
    changed = 0
    do j = 1, n
      do i = 1, n
        b(i, j) = min(a(i, j), a(i, j - 1) + 1, a(i, j + 1) + 1)
        if (b(i, j) /= a(i, j)) changed = changed + 1
      end do
    end do
    print *, changed
    if (changed == 0) return
    a(:, 1:n) = b
  end do
end

subroutine lines(n)
  real(8) :: u(0:n + 1, 0:n + 1), r(n, 0:n + 1), top
  call start(u, n)
  do it = 1, 20
    ! CHECK: :[[@LINE+3]]: chained
    ! CHECK-DAG: 'r' is contracted to the few elements of each line
    ! CHECK-DAG: a sample of its rows rules out the exit
    top = 0
    do j = 0, n + 1
      do i = 1, n
        r(i, j) = (u(i - 1, j) + u(i + 1, j))/2 - u(i, j)
        top = max(top, abs(r(i, j)))
      end do
    end do
    if (top <= 0.03d0) goto 10
    do j = 1, n + 1
      r(:, j) = (r(:, j) + r(:, j - 1)/4)/2
    end do
    do j = n, 0, -1
      r(:, j) = r(:, j) + r(:, j + 1)/8
    end do
    u(1:n, :) = u(1:n, :) + r
  end do
10 print *, it, top, sum(int(u*1d9, 8))
end

subroutine residual(n, u, r, norm)
  real(8) :: u(0:n + 1, 0:n + 1), r(n, n), norm, total
  total = 0
  do j = 1, n
    do i = 1, n
      r(i, j) = anint(64*(u(i, j - 1) + u(i, j + 1) - 2*u(i, j)))/256
      total = total + r(i, j)**2
    end do
  end do
  norm = sqrt(total)/max(n, 1)
end

! A factor that is not positive turns the test round. The sums are exact in any grouping.
subroutine scaled(n, factor)
  real(8) :: u(0:n + 1, 0:n + 1), r(n, n), norm, factor
  call start(u, n)
  do it = 1, 20
    ! CHECK: :[[@LINE+2]]: chained
    ! CHECK: a sample of its rows rules out the exit
    call residual(n, u, r, norm)
    if (norm*factor < 0.004d0*factor) exit
    u(1:n, 1:n) = u(1:n, 1:n) + r
  end do
  print *, it, norm, sum(int(u*1d9, 8))
end

! CHECK-NOT: a sample
subroutine refused(n)
  real(8) :: u(0:n + 1, 0:n + 1), r(n, n), top, best
  integer :: total
  call start(u, n)
  ! More rows make this exit more likely.
  do it = 1, 5
    top = 0
    do j = 1, n
      do i = 1, n
        r(i, j) = u(i, j + 1) - u(i, j - 1)
        top = max(top, abs(r(i, j)))
      end do
    end do
    if (top > 4) exit
    u(1:n, 1:n) = u(1:n, 1:n) + r
  end do
  print *, it, top

  ! The first sweep cannot run twice.
  do it = 1, 9
    top = 0
    do j = 1, n
      do i = 1, n
        r(i, j) = r(i, j)/2
        top = max(top, abs(r(i, j)))
      end do
    end do
    if (top < 0.1d0) exit
    u(1:n, 1:n) = u(1:n, 1:n) + r
  end do
  print *, it, top

  ! Terms may cancel.
  do it = 1, 5
    total = 0
    do j = 1, n
      do i = 1, n
        r(i, j) = u(i, j + 1) - u(i, j - 1)
        total = total + int(9*r(i, j))
      end do
    end do
    if (total < 1) exit
    u(1:n, 1:n) = u(1:n, 1:n) + r
  end do
  print *, it, total

  ! The test depends on a value that a sample would spoil.
  best = 1
  do it = 1, 5
    top = 0
    do j = 1, n
      do i = 1, n
        r(i, j) = u(i, j + 1) - u(i, j - 1)
        top = max(top, abs(r(i, j)))
      end do
    end do
    best = best + top
    if (best < 2) exit
    u(1:n, 1:n) = u(1:n, 1:n) - r/4
  end do
  print *, it, best, sum(int(u*1d9, 8))
end
